import type { RunLabels } from '../../domain/schedule.ts'
import { AntelogError } from '../../events/errors.ts'
import { parseEventName } from '../../events/names.ts'
import type { CachedReader } from '../../projections/cache/reader.ts'
import { readSeries, type SeriesQuery } from '../../projections/chart.ts'
import type { Candidate, Rollback } from '../../projections/lineage/family.ts'
import type { Lineage } from '../../projections/lineage/queries.ts'
import { type RunSummary, summarizeRun } from '../../projections/run.ts'
import { readStudy } from '../../projections/study.ts'
import { PAGE_SIZES } from '../protocol.ts'
import { type Outline, readOutline } from './events.ts'
import { type Page, pageOf } from './paging.ts'

export interface RunView extends RunSummary, Outline {
  /** The frozen name of its world, which chooses the drawing. */
  readonly world: string | undefined
  /** The started runs of its seed and condition, itself included, in plan order. */
  readonly peers: readonly { readonly stream: string; readonly labels: RunLabels }[]
}

export interface Chart {
  readonly metric: string
  /** Before thinning. */
  readonly count: number
  readonly points: readonly (readonly [
    rev: number,
    index: number,
    step: number | null,
    value: number | null,
  ])[]
}

export interface LineageView extends Page<Candidate>, Pick<Lineage, 'incumbents'> {
  readonly rollbacks: readonly Rollback[]
  /** The rev of each page's first candidate. */
  readonly starts: readonly number[]
}

/** About one for each pixel of a chart's width. */
const BUCKETS = 500
const MOST_PEERS = 40

export function viewRun(reader: CachedReader, stream: string): RunView {
  if (!stream.startsWith('run/'))
    throw new AntelogError('bad-input', `${JSON.stringify(stream)} is not a run`)
  const summary = summarizeRun(reader, stream)
  const study = summary.study === undefined ? undefined : readStudy(reader, summary.study)
  const { seed, condition } = summary.labels
  const peers = (study?.runs ?? [])
    .filter(({ labels }) => labels.seed === seed && labels.condition === condition)
    .filter((run) => reader.chain.streams.has(run.stream))
    .slice(0, MOST_PEERS)
    .map(({ stream, labels }) => ({ stream, labels }))
  return { ...summary, ...readOutline(reader, stream), world: study?.plan.world, peers }
}

export function readCharts(reader: CachedReader, stream: string, page: string): Page<Chart> {
  const { metrics, episodeMetrics } = summarizeRun(reader, stream)
  const names = pageOf([...new Set([...Object.keys(metrics), ...episodeMetrics])], page, PAGE_SIZES.charts)
  return { ...names, items: names.items.map((metric) => readChart(reader, stream, metric)) }
}

export function readChart(
  reader: CachedReader,
  stream: string,
  metric: string,
  range: SeriesQuery = {},
): Chart {
  const [{ count, points } = { count: 0, points: [] }] = readSeries(reader, stream, metric, {
    ...range,
    buckets: BUCKETS,
  })
  return {
    metric,
    count,
    points: points.map(({ event, index, step, value }) => [revOf(event), index, step, value]),
  }
}

/** A run's own candidates. Parents on other pages or in other runs are drawn as links. */
export function viewLineage(
  { candidates, rollbacks, incumbents }: Lineage,
  stream: string,
  page: string,
): LineageView {
  const own = candidates
    .filter(({ id }) => parseEventName(id)!.stream === stream)
    .map((candidate) => ({ candidate, rev: revOf(candidate.id) }))
    .sort((a, b) => a.rev - b.rev)
  const { items, ...counts } = pageOf(own, page, PAGE_SIZES.candidates)
  const shown = new Set<string | null>(items.map(({ candidate }) => candidate.id))
  return {
    ...counts,
    items: items.map(({ candidate }) => candidate),
    rollbacks: rollbacks.filter(({ from, to }) => shown.has(from) || shown.has(to)),
    incumbents: incumbents.filter(({ run }) => run === stream),
    starts: own.filter((_, index) => index % PAGE_SIZES.candidates === 0).map(({ rev }) => rev),
  }
}

function revOf(event: string): number {
  return parseEventName(event)!.rev
}
