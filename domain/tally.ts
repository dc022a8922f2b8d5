import type { Cost } from '../events/fields.ts'
import type { Status } from '../events/types.ts'
import { type Labels, numberOf, type Row } from './expression/rows.ts'

/** What a run, or one of its episodes, has recorded so far. */
export interface Tally {
  readonly labels: Record<string, string>
  /** The last value of each metric, and the rev of the event that gave it. */
  readonly metrics: Map<string, { value: number | null; rev: number }>
  /** Open commits count with their reserve. */
  readonly spent: Map<string, number>
  readonly counts: { promotions: number; rejections: number; rollbacks: number; privileged: number }
  status: Status | 'unfinished'
}

export interface RunTally extends Tally {
  readonly stream: string
  readonly episodes: Tally[]
}

export function emptyTally(labels: Labels): Tally {
  const counts = { promotions: 0, rejections: 0, rollbacks: 0, privileged: 0 }
  return { labels: { ...labels }, metrics: new Map(), spent: new Map(), counts, status: 'unfinished' }
}

export function tallyCost(tally: Pick<Tally, 'spent'>, cost: Cost): void {
  for (const unit in cost) tally.spent.set(unit, (tally.spent.get(unit) ?? 0) + cost[unit]!)
}

export function tallyMetrics(tally: Tally, values: Readonly<Record<string, unknown>>, rev: number): void {
  // Sorted, so that the recorder and a reader of the line list the same metrics in the same order.
  for (const name of Object.keys(values).sort()) {
    const given = values[name]
    const value = numberOf(given)
    if (given === null || value !== null || (given !== undefined && tally.metrics.has(name))) {
      tally.metrics.set(name, { value, rev })
    }
  }
}

/** In the order of their first recording, episodes included. */
export function metricNamesOf(runs: readonly RunTally[]): Set<string> {
  const names = new Set<string>()
  for (const run of runs)
    for (const tally of [run, ...run.episodes]) for (const name of tally.metrics.keys()) names.add(name)
  return names
}

/** A run as expressions see it. */
export function rowOf(run: RunTally): Row {
  const cutShort =
    run.status === 'completed' ? undefined : { stream: run.stream, failed: run.status === 'failed' }
  const rowOfPart = (tally: Tally): Row => ({ labels: tally.labels, values: valuesOf(tally), cutShort })
  return { ...rowOfPart(run), episodes: run.episodes.map(rowOfPart) }
}

function valuesOf(tally: Tally): Map<string, number | null> {
  const values = new Map<string, number | null>()
  for (const [name, { value }] of tally.metrics) values.set(name, value)
  for (const [unit, count] of tally.spent) values.set(`spent.${unit}`, count)
  for (const [name, count] of Object.entries(tally.counts)) values.set(`run.${name}`, count)
  return values.set('run.exhausted', Number(tally.status === 'exhausted'))
}

/** A metric of such a name could pass itself off as what the ledger counts. */
export function isReservedMetric(name: string): boolean {
  return name.startsWith('spent.') || name.startsWith('run.') || name.startsWith('claim.')
}
