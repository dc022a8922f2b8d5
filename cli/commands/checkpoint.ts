import type { Command } from 'commander'
import { checkpointOf } from '../../ledger/chain.ts'
import { formatCheckpoint } from '../../ledger/note.ts'
import { onCall } from '../options.ts'
import { printJson } from '../output.ts'
import { withReader } from '../reading.ts'

export function define(command: Command): void {
  command
    .summary('print a signed summary of the log, to keep elsewhere')
    .description(
      'Print the last seal as a C2SP signed note. Whoever keeps it can later tell if the events below it were cut or rewritten. It needs no private key.',
    )
  onCall(command, (_args, options) =>
    withReader(options, ({ store, chain }) => {
      // A seal may be handed out only once it is durable, and its writer may not have synced it yet.
      store.sync()
      const checkpoint = checkpointOf(chain)
      const note = formatCheckpoint(checkpoint)
      if (options.json) printJson({ ...checkpoint, checkpoint: note })
      else process.stdout.write(note)
    }),
  )
}
