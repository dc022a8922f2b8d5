import type { Command } from 'commander'
import { openReceipts } from '../../replayer/receipts.ts'
import { onCall } from '../options.ts'
import { printable, printError } from '../output.ts'
import { readNote } from '../trust-options.ts'

export function define(command: Command): void {
  command
    .summary('print a file that proves one event to a stranger')
    .description(
      'Print a receipt file: the event, what its claim needs, and the proof that they are in this ledger. For an answer, that is its commit, a seal between them, and a referee\'s attestation. "antelog verify FILE" checks it with no ledger. It needs no private key.',
    )
    .argument('<event>', "an event's name, such as run/tuning@2")
    .option('--checkpoint <file>', 'prove it under a checkpoint that was handed out earlier')
    .addHelpText('after', '\nExample:\n  antelog receipt run/tuning@2 > answer.json')
  onCall<{ readonly checkpoint?: string }>(command, async ([event], options) => {
    const checkpoint = options.checkpoint === undefined ? undefined : await readNote(options.checkpoint)
    using receipts = await openReceipts(options.ledger)
    const file = receipts.make(event!, { checkpoint })
    if (file.events.length === 1 && !event!.endsWith('@0'))
      printError(`${event} is the seal that the file holds as its checkpoint, so it needs no path.`)
    process.stdout.write(`${printable(JSON.stringify(file))}\n`)
  })
}
