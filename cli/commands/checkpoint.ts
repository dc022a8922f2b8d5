import { type Command, Option } from 'commander'
import { checkpointOf } from '../../ledger/chain.ts'
import { formatCheckpoint, parseCheckpoint } from '../../ledger/note.ts'
import { type CommonOptions, onCall } from '../options.ts'
import { oneLine, printError, printJson } from '../output.ts'
import { withReader } from '../reading.ts'

interface Flags extends CommonOptions {
  readonly timestamp?: string
  readonly since?: string
}

export function define(command: Command): void {
  command
    .summary('print a signed summary of the log, to keep elsewhere')
    .description(
      'Print the last seal as a C2SP signed note. Whoever keeps it can later tell if the events below it were cut or rewritten. It needs no private key, unless it is to record a timestamp.',
    )
    .option(
      '--timestamp <url>',
      "have this RFC 3161 authority sign the checkpoint's hash and the time, and record that",
    )
    .addOption(
      new Option(
        '--since <file>',
        'put before it the proof that it extends this earlier checkpoint',
      ).conflicts('timestamp'),
    )
  onCall<Flags>(command, (_args, options) => {
    if (options.timestamp !== undefined) return printStamped(options.timestamp, options)
    if (options.since !== undefined) return printExtension(options.since, options)
    return withReader(options, ({ store, chain }) => {
      // A seal may be handed out only once it is durable, and its writer may not have synced it yet.
      store.sync()
      printNote(options, { checkpoint: formatCheckpoint(checkpointOf(chain)) })
    })
  })
}

async function printStamped(url: string, options: Flags): Promise<void> {
  const { timestamp } = await import('../../recorder/custody.ts')
  const stamped = await timestamp(url, options)
  printError(`Recorded a timestamp of ${stamped.time}, signed as ${oneLine(stamped.authority)}.`)
  printNote(options, stamped)
}

async function printExtension(path: string, options: Flags): Promise<void> {
  const earlier = await (await import('../trust-options.ts')).readNote(path)
  using receipts = await (await import('../../replayer/receipts.ts')).openReceipts(options.ledger)
  const extension = receipts.extension(earlier)
  printNote(options, extension, `${[`old ${extension.oldSize}`, ...extension.proof].join('\n')}\n\n`)
}

function printNote({ json }: Flags, result: { readonly checkpoint: string }, before = ''): void {
  if (json) printJson({ ...parseCheckpoint(result.checkpoint), ...result })
  else process.stdout.write(before + result.checkpoint)
}
