import type { Command } from 'commander'
import { withdrawBlob } from '../../recorder/custody.ts'
import { onCall } from '../options.ts'
import { printResult } from '../output.ts'

export function define(command: Command): void {
  command
    .summary('delete a blob that should never have been recorded')
    .description(
      'Record that a blob is withdrawn, and delete its bytes for good. The ledger still verifies, and an audit says that it is incomplete. Its hash stays in the log, and copies made earlier still hold it.',
    )
    .argument('<hash>', 'the blob\'s SHA-256, as an event has it after "$blob"')
    .requiredOption('--reason <text>', 'why, for every reader to see')
  onCall<{ readonly reason: string }>(command, async ([hash], options) => {
    printResult(options, await withdrawBlob(hash!, options), (result) => [
      [
        `The blob ${result.hash} ${result.isNew ? 'is' : 'was already'} withdrawn. If it held a secret, change that secret.`,
      ],
    ])
  })
}
