import type { Command } from 'commander'
import { type Copy, type CopyOptions, copy } from '../../replayer/copy.ts'
import { onCall, withWorkers } from '../options.ts'
import { printResult } from '../output.ts'
import { withProgress } from '../progress.ts'
import { counted, formatCount, section } from '../views/format.ts'

const EXAMPLES = `
Examples:
  antelog copy 'postgres://antelog@db.example.org/lab?ledger=forage'
  antelog copy ./forage --ledger 'kurrentdb://localhost:2113?tls=false'
  antelog copy ./saved --salvage`

export function define(command: Command): void {
  withWorkers(command)
    .summary('copy the ledger to another place or store, or save a damaged one')
    .description(
      'Copy the ledger byte for byte, verifying it on the way. Called again, it copies only what is missing. It needs no private key, and never changes the ledger that it reads.',
    )
    .argument('<path|url>', 'where to: a new place, or an earlier copy')
    .option('--salvage', 'from a damaged ledger, copy every whole batch before the fault')
    .addHelpText('after', EXAMPLES)
  onCall<CopyOptions>(command, async ([destination], options) => {
    printResult(
      options,
      await withProgress((onProgress) => copy(destination!, { ...options, onProgress })),
      viewCopy,
    )
  })
}

function viewCopy({ from, to, origin, events, written, fault, leftBehind, unexcused }: Copy): string[][] {
  const earlier = written < events ? `, of which ${formatCount(events - written)} were there already` : ''
  const amount =
    leftBehind &&
    ('bytes' in leftBehind ? counted(leftBehind.bytes, 'byte') : counted(leftBehind.events, 'event'))
  const left = amount ? `${amount} from position ${events} on` : 'nothing that the log still holds'
  return [
    section(`${fault ? 'SALVAGED' : 'COPIED'}: ${origin}`, [
      `from ${from}`,
      `to   ${to}`,
      `${counted(events, 'event')} verified${earlier}`,
      ...(leftBehind && !fault ? [`left behind: a broken last batch, never acknowledged (${left})`] : []),
    ]),
    fault
      ? [
          `The source is damaged: ${fault.message}`,
          ...(unexcused
            ? [
                `The copy ends earlier still: it would lack the blob ${unexcused}, and the event that withdraws it.`,
              ]
            : []),
          `Left behind: ${left}. The source was not changed.`,
          `A checkpoint or a receipt from past position ${events - 1} will not match the copy.`,
        ]
      : [],
  ]
}
