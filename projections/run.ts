import { evolveRun, initialRun } from '../domain/run-state.ts'
import type { Tally } from '../domain/tally.ts'
import type { Hash } from '../events/hash.ts'
import { type EventName, formatEventName } from '../events/names.ts'
import type { RunFact } from '../events/types.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import { readFailures } from './results.ts'

export interface RunSummary extends Pick<Tally, 'status' | 'spent' | 'counts'> {
  readonly stream: string
  /** Nothing for an exploratory run. */
  readonly study: string | undefined
  readonly labels: Readonly<Record<string, unknown>>
  readonly events: number
  readonly hash: Hash
  readonly error: string | undefined
  readonly episodes: number
  /** Commits with no receipt, which are charged as uncertain. */
  readonly open: readonly EventName[]
  /** The last value of each, outside episodes. */
  readonly metrics: ReadonlyMap<string, { readonly value: number | null; readonly event: EventName }>
  readonly outputs: ReadonlyMap<string, EventName>
  readonly incumbents: ReadonlyMap<string, EventName | undefined>
}

export function summarizeRun(reader: LedgerReader, stream: string): RunSummary {
  const { study, length, hash } = reader.head(stream)
  const state = initialRun(stream, undefined, true)
  let labels: RunSummary['labels'] = {}
  let error: string | undefined
  for (const event of reader.events(stream)) {
    evolveRun(state, event as RunFact, event.rev)
    if (event.type === 'run.started') labels = event.data.labels ?? {}
    if (event.type === 'run.finished') error = event.data.error?.message
  }
  const { status, spent, counts, metrics } = state.tally
  const nameOf = (rev: number): EventName => formatEventName(stream, rev)
  return {
    ...{ stream, study, labels, status, events: length, hash, spent, counts },
    error: study && status === 'failed' ? readFailures(reader, [stream])[0]!.error : error,
    episodes: state.episodeCount,
    open: [...state.open.keys()].map(nameOf),
    metrics: new Map([...metrics].map(([name, { value, rev }]) => [name, { value, event: nameOf(rev) }])),
    outputs: new Map([...state.outputs].map(([name, rev]) => [name, nameOf(rev)])),
    incumbents: new Map([...state.lineages.incumbents].map(([lineage, { id }]) => [lineage, id])),
  }
}
