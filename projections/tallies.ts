// Each run's state, folded by the same `evolveRun` as in the recorder and in `verify`.
import { deserialize, serialize } from 'node:v8'
import { emptyLineages } from '../domain/incumbent.ts'
import { evolveRun, initialRun, type RunState } from '../domain/run-state.ts'
import { RUN_LABELS } from '../domain/schedule.ts'
import { encodeValue } from '../events/encode.ts'
import type { Cost } from '../events/fields.ts'
import type { RunFact } from '../events/types.ts'
import type { Page } from './cache/cache.ts'
import { cachedState, type Fold, project } from './cache/fold.ts'
import type { CachedReader } from './cache/reader.ts'
import { LastMetrics, leanFact, MetricShapes } from './lean.ts'

/** A run's state without its list of candidates, which only the fold of a further event needs. */
export interface PackedRun {
  readonly run: RunState
  readonly candidates?: Page
}

export interface RunRecord extends PackedRun {
  /** What each receipt that says `uncertain` left charged, by the rev of its commit. */
  readonly uncertain: Map<number, Cost>
  readonly error?: string
}

export function readRecords(reader: CachedReader, streams: readonly string[]): RunRecord[] {
  const shapes = new MetricShapes()
  const fold = (run: RunState, uncertain: Map<number, Cost>): Fold<RunRecord> => {
    const metrics = new LastMetrics(shapes, (fact, rev) => evolveRun(run, fact, rev))
    let error: string | undefined
    return {
      take(event) {
        if (event.type === 'metric') return metrics.take(event)
        if (event.type === 'episode.started' || event.type === 'episode.finished') metrics.close()
        const fact = leanFact(event)
        if (fact.type === 'run.started') Object.assign(run.tally.labels, labelsOf(fact))
        if (fact.type === 'run.finished') error = fact.data.error?.message
        if (fact.type === 'receipt' && fact.data.uncertain)
          uncertain.set(fact.data.of, { ...run.open.get(fact.data.of)!.reserve, ...fact.data.cost })
        evolveRun(run, fact, event.rev)
      },
      finish() {
        metrics.close()
        return { ...packRun(reader, 'tally', run), uncertain, error }
      },
    }
  }
  return project<RunRecord>(
    reader,
    {
      name: 'tally',
      start: (stream) => fold(initialRun(stream, undefined, true), new Map()),
      resume(_stream, record) {
        const run = unpackRun(reader, record)
        return run && fold(run, record.uncertain)
      },
    },
    streams,
  )
}

/** True only where the cached tally shows it, which spares a pass over a run that has no lineage. */
export function isKnownToLackCandidates(reader: CachedReader, stream: string): boolean {
  return cachedState<RunRecord>(reader, 'tally', stream)?.run.lineages.incumbents.size === 0
}

export function packRun({ cache }: CachedReader, projection: string, run: RunState): PackedRun {
  const { stream, candidates, incumbents, reigns } = run.lineages
  const mayBeNeeded = candidates.size > 0 && run.tally.status === 'unfinished'
  return {
    run: { ...run, lineages: { ...emptyLineages(stream), incumbents } },
    candidates: mayBeNeeded
      ? cache.putPage(`${projection} candidates ${stream}`, serialize({ candidates, reigns }), false)
      : undefined,
  }
}

export function unpackRun({ cache }: CachedReader, { run, candidates }: PackedRun): RunState | undefined {
  if (!candidates) return run
  const bytes = cache.getPage(candidates)
  return bytes && { ...run, lineages: { ...run.lineages, ...deserialize(bytes) } }
}

/** As text, since that is what selectors compare. A planned run's come in the order of its stream's name. */
function labelsOf({ data }: Extract<RunFact, { type: 'run.started' }>): Record<string, string> {
  const given = data.labels ?? {}
  const names = new Set([...RUN_LABELS.filter((label) => Object.hasOwn(given, label)), ...Object.keys(given)])
  const textOf = (value: unknown): string => (typeof value === 'object' ? encodeValue(value) : `${value}`)
  return Object.fromEntries([...names].map((name) => [name, textOf(given[name])]))
}
