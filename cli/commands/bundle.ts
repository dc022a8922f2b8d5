import type { Command } from 'commander'
import { formatBytes } from '../../events/limits.ts'
import { bundle } from '../../recorder/custody.ts'
import { onCall } from '../options.ts'
import { printResult } from '../output.ts'
import { counted } from '../views/format.ts'

export function define(command: Command): void {
  command
    .summary('pack the whole ledger into one file for a reviewer')
    .description(
      'Pack the log, its last seal and its blobs into a zip, without the cache, a key or a withdrawn blob. "verify", "audit" and every query take it in place of a ledger.',
    )
    .requiredOption('-o, --output <file>', 'the zip to write')
    .addHelpText('after', '\nExample:\n  antelog bundle -o evidence.zip')
  onCall<{ readonly output: string }>(command, async (_args, options) => {
    printResult(
      options,
      await bundle(options.output, options),
      ({ origin, events, blobs, withdrawn, bytes }) => [
        [
          `${options.output}: ${counted(events, 'event')} and ${counted(blobs, 'blob')} of ${origin}, in ${formatBytes(bytes)}`,
          ...(withdrawn > 0 ? [`Left out: ${counted(withdrawn, 'withdrawn blob')}`] : []),
        ],
      ],
    )
  })
}
