// A mistyped metric is missing. A mistyped unit would be 0, and a mistyped label would pool all its groups.
import { nearName } from '../events/names.ts'
import { BUILT_IN_UNITS } from './budget.ts'
import { type Expression, labelsOf, unitsOf } from './expression/syntax.ts'
import type { RunTally } from './tally.ts'

/** The labels and the units that some runs give a meaning to. */
export interface Vocabulary {
  readonly labels: ReadonlySet<string>
  readonly units: ReadonlySet<string>
}

export function vocabularyOf(runs: readonly RunTally[], budgeted: readonly string[]): Vocabulary {
  const [labels, units] = [new Set<string>(), new Set([...BUILT_IN_UNITS, ...budgeted])]
  for (const run of runs) {
    for (const unit of run.spent.keys()) units.add(unit)
    for (const tally of [run, ...run.episodes]) for (const label in tally.labels) labels.add(label)
  }
  return { labels, units }
}

export function describeUnknownName(
  expression: Expression,
  { labels, units }: Vocabulary,
): string | undefined {
  const label = labelsOf(expression).find((name) => !labels.has(name))
  if (label !== undefined) return `no run or episode has the label ${label}${nearestOf(label, labels)}`
  const unit = unitsOf(expression).find((name) => !units.has(name))
  return unit === undefined ? undefined : `no budget or cost names the unit ${unit}${nearestOf(unit, units)}`
}

export function nearestOf(name: string, known: Iterable<string>): string {
  const near = nearName(name, [...known])
  return near === undefined ? '' : `; the nearest name is ${near}`
}
