import { once } from 'node:events'
import type { Command } from 'commander'
import { openStore } from '../../ledger/stores/open.ts'
import { LedgerWriter } from '../../ledger/writer.ts'
import { OpenLedger } from '../../recorder/ledger.ts'
import { hostOf } from '../../recorder/pipe/ledger-host.ts'
import { PipeServer } from '../../recorder/pipe/server.ts'
import { onCall } from '../options.ts'

export function define(command: Command): void {
  command
    .summary('serve the line protocol to the program that starts it')
    .description(
      'Print {"pipe": <path>} on one line, and record the runs of those who connect to that socket, until standard input ends and they have left. Clients in other languages start it where there is no "antelog exec".',
    )
  onCall(command, async (_args, options) => {
    const writer = LedgerWriter.create(openStore(options.ledger))
    await using ledger = new OpenLedger(writer)
    const server = new PipeServer(hostOf(ledger, writer.store.location))
    try {
      await server.listen()
      process.stdout.write(`${JSON.stringify({ pipe: server.path })}\n`)
      await once(process.stdin.resume(), 'end')
      await server.drain(true)
    } finally {
      server.remove()
    }
    if (server.failure) throw server.failure
  })
}
