import { existsSync } from 'node:fs'
import type { Command } from 'commander'
import { AntelogError } from '../../events/errors.ts'
import type { CachedReader } from '../../projections/cache/reader.ts'
import type { Change } from '../../projections/compare-events.ts'
import type { FieldChange } from '../../projections/compare-runs.ts'
import { type Diff, diffLedgers, diffTargets } from '../../projections/diff.ts'
import { findTarget } from '../../projections/find.ts'
import { onCall } from '../options.ts'
import { printResult } from '../output.ts'
import { type ReadingOptions, withAsOf, withReader } from '../reading.ts'
import { counted, firstOf, formatCount, section, table } from '../views/format.ts'
import { viewValue } from '../views/value.ts'

interface Flags extends ReadingOptions {
  readonly other?: string
}

const MOST_LISTED = 20

export function define(command: Command): void {
  withAsOf(command)
    .summary('compare two runs, two versions of a study, or two ledgers')
    .description(
      'Name the first event and field that differ, every field that differs, and what changed in the plan and the sources. It runs no code.',
    )
    .argument('<a>', "a run, a study, or a ledger's path or URL")
    .argument('<b>', 'another of the same kind')
    .option('--other <path|url>', 'the ledger that holds the run or study <b>')
    .addHelpText(
      'after',
      '\nExamples:\n  antelog diff forage forage.2\n  antelog diff mine/.antelog theirs/.antelog',
    )
  onCall<Flags>(command, async ([a, b], options) =>
    printResult(options, await diff(a!, b!, options), viewDiff),
  )
}

async function diff(a: string, b: string, options: Flags): Promise<Diff> {
  const { other, asOf } = options
  if (other !== undefined)
    return withReader(options, (ours) =>
      withReader({ ledger: other }, (theirs) => diffTargets(ours, a, theirs, b)),
    )
  const arePlaces = [a, b].every((name) => name.includes('://') || existsSync(name))
  if (arePlaces && !(await areTargets([a, b], options)))
    return withReader({ ledger: a, asOf }, (ours) =>
      withReader({ ledger: b }, (theirs) => diffLedgers(ours, theirs)),
    )
  return withReader(options, (reader) => diffTargets(reader, a, reader, b))
}

/** A study is often named as the folder of its code is, and then the study is meant. */
async function areTargets(names: readonly string[], { ledger }: Flags): Promise<boolean> {
  try {
    return await withReader({ ledger }, (reader: CachedReader) =>
      names.every((name) => findTarget(reader, name)),
    )
  } catch (error) {
    if (error instanceof AntelogError) return false
    throw error
  }
}

function viewDiff(diff: Diff): string[][] {
  const { a, b, runs, first } = diff
  const listed = (heading: string, rows: readonly (readonly string[])[]): string[] =>
    section(heading, firstOf(table(rows), MOST_LISTED))
  const sides = (change: Change): string => `${viewValue(change.a.value)} → ${viewValue(change.b.value)}`
  const viewField = (change: FieldChange): string[] => [
    change.field,
    counted(change.count, 'time'),
    `first at ${change.a.event ?? change.b.event}: ${sides(change)}`,
  ]
  const viewChange = (change: Change): string[] => [change.field, sides(change)]
  return [
    [
      `${a} against ${b}: ${summaryOf(diff)}`,
      `  ${formatCount(runs.differing)} of ${counted(runs.compared, 'pair of runs', 'pairs of runs')} differ`,
    ],
    listed(
      `First difference: ${first?.field}`,
      first
        ? [first.a, first.b].map(({ event, value }) => [event ?? 'its run has ended', viewValue(value)])
        : [],
    ),
    listed('Fields that differ', diff.fields.map(viewField)),
    listed('Outcomes that differ', diff.outcomes.map(viewField)),
    listed('Verdicts that differ', diff.verdicts.map(viewChange)),
    listed('Plan', diff.plan.map(viewChange)),
    listed(
      'Sources',
      diff.sources.map(({ path, change }) => [change, path]),
    ),
    section(`Only in ${a}`, firstOf(diff.onlyInA, MOST_LISTED)),
    section(`Only in ${b}`, firstOf(diff.onlyInB, MOST_LISTED)),
  ]
}

function summaryOf({ isSame, isOutcomeSame, runs, outcomes, verdicts }: Diff): string {
  if (isSame) return 'no difference'
  if (isOutcomeSame)
    return runs.differing > 0
      ? 'the trace differs, and no outcome does'
      : 'the plan or the code differs, and no event does'
  return outcomes.length + verdicts.length > 0 ? 'outcomes differ' : 'they do not hold the same runs'
}
