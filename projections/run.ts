import type { Labels } from '../domain/expression/rows.ts'
import type { Tally } from '../domain/tally.ts'
import type { Cost } from '../events/fields.ts'
import type { Hash } from '../events/hash.ts'
import { type EventName, formatEventName } from '../events/names.ts'
import type { CachedReader } from './cache/reader.ts'
import { readFailures } from './results.ts'
import { readRecords } from './tallies.ts'

export interface RunSummary extends Pick<Tally, 'status' | 'counts'> {
  readonly stream: string
  /** Nothing for an exploratory run. */
  readonly study: string | undefined
  readonly labels: Labels
  readonly events: number
  /** Its last event, and that event's hash. */
  readonly last: EventName
  readonly hash: Hash
  readonly error: string | undefined
  readonly spent: Cost
  readonly episodes: number
  /** Commits with no receipt, which are charged as uncertain. */
  readonly open: readonly EventName[]
  /** The last value of each, outside episodes. */
  readonly metrics: Readonly<Record<string, { readonly value: number | null; readonly event: EventName }>>
  /** The metrics that its episodes record. */
  readonly episodeMetrics: readonly string[]
  readonly outputs: Readonly<Record<string, EventName>>
  readonly incumbents: Readonly<Record<string, EventName | null>>
}

export function summarizeRun(reader: CachedReader, stream: string): RunSummary {
  const { study, length, hash } = reader.head(stream)
  return reader.cache.remember(`summary ${stream}`, length, () => {
    const { run, error } = readRecords(reader, [stream])[0]!
    const { labels, status, spent, counts, metrics, episodes } = run.tally
    const nameOf = (rev: number): EventName => formatEventName(stream, rev)
    return {
      ...{ stream, study, labels, status, events: length, last: nameOf(length - 1), hash, counts },
      error: study && status === 'failed' ? readFailures(reader, [stream])[0]!.error : error,
      spent: Object.fromEntries(spent),
      episodes: run.episodeCount,
      open: [...run.open.keys()].map(nameOf),
      metrics: mapValues(metrics, ({ value, rev }) => ({ value, event: nameOf(rev) })),
      episodeMetrics: [...new Set(episodes.flatMap((episode) => [...episode.metrics.keys()]))],
      outputs: mapValues(run.outputs, nameOf),
      incumbents: mapValues(run.lineages.incumbents, ({ id }) => id ?? null),
    }
  })
}

function mapValues<From, To>(
  map: ReadonlyMap<string, From>,
  change: (value: From) => To,
): Record<string, To> {
  return Object.fromEntries([...map].map(([key, value]) => [key, change(value)]))
}
