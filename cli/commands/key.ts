import type { Command } from 'commander'
import { keyFilePath } from '../../ledger/keys.ts'
import { admitKey, publicKey } from '../../recorder/custody.ts'
import { onCall, parsePublicKey } from '../options.ts'
import { printError, printResult } from '../output.ts'

export function define(command: Command): void {
  command
    .summary("print your public key, or admit another's")
    .description(
      'Print your public key, making the pair on first use. Give it to a writer of a ledger to be admitted, or to an author who wants you as referee.',
    )
  onCall(command, (_args, options) => {
    const result = { key: publicKey(), file: keyFilePath() }
    if (!options.json) printError(`Its private half is in ${result.file}. Never hand that on.`)
    printResult(options, result, ({ key }) => [[key]])
  })

  const admit = command
    .command('admit')
    .description('Let another key write to this ledger, and admit others. It cannot be undone.')
    .argument('<key>', 'what "antelog key" prints for the other user', parsePublicKey)
  onCall(admit, async (_args, options) => {
    const [key] = admit.processedArgs as [string]
    const isNew = await admitKey(key, options)
    printResult(options, { key, isNew }, () => [[`${key} ${isNew ? 'is now' : 'was already'} admitted.`]])
  })
}
