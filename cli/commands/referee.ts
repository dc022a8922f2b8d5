import { once } from 'node:events'
import type { Command } from 'commander'
import { counted } from '../../events/numbers.ts'
import { type RefereeOptions, serveReferee } from '../../replayer/serve-referee.ts'
import { onCall, parseCount, withAllowCode } from '../options.ts'
import { oneLine, printError, printJson } from '../output.ts'

export function define(command: Command): void {
  withAllowCode(command)
    .summary("host a study's worlds under your own key, for its author")
    .description(
      'Hold the worlds of a frozen study whose plan names your key. It draws secret seeds, answers only sealed commits, signs each answer, refuses a second try, and reveals the seeds at the end. It reads the ledger or a bundle of it, and never writes there. Its URL goes to standard output, and it serves until it is ended.',
    )
    .argument('<study>', "the frozen study's id")
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1, this machine alone)')
    .option('--port <number>', 'the port (default: any that is free)', (text) => parseCount(text, 0, 65_535))
    .addHelpText('after', '\nExample:\n  antelog referee threshold --ledger frozen.zip --port 7420')
  onCall<RefereeOptions>(command, async ([study], options) => {
    const { close, ...referee } = await serveReferee(study!, {
      ...options,
      onRefusal: ({ message }) => printError(`Refused: ${oneLine(message)}`),
      onRevealed: () =>
        printError('Every run has ended, and the seeds are revealed. You may end the referee.'),
    })
    const { url, origin, records, otherLedgers } = referee
    printError(`Refereeing ${referee.study} of ${origin}. Keep ${records} secret and whole until the end.`)
    if (otherLedgers > 0)
      printError(
        `You have refereed this very plan for ${counted(otherLedgers, 'other ledger')} before, perhaps as a rehearsal.`,
      )
    printError(`The author runs: antelog run ${referee.study} --referee-url ${url}`)
    if (options.json) printJson(referee)
    else process.stdout.write(`${url}\n`)
    await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')])
    await close()
  })
}
