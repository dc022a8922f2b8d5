// Series as a chart needs them: whole, or thinned so that no extreme is lost.
import { type Labels, selectRows } from '../domain/expression/rows.ts'
import { AntelogError } from '../events/errors.ts'
import { type EventName, formatEventName } from '../events/names.ts'
import type { CachedReader } from './cache/reader.ts'
import { checkSelector, noSuchMetric, readRows } from './rows.ts'
import { COLUMN, ROW_WIDTH, readStoredSeries, type StoredSeries } from './series.ts'

export interface SeriesQuery {
  /** A selector of runs or episodes, such as `arm=mutation, seed=3`. */
  readonly where?: string
  /** The first and the last step. A point with no step is placed by its index. */
  readonly from?: number
  readonly to?: number
  /** Thins each series to about this many stretches of consecutive points. */
  readonly buckets?: number
}

export interface SeriesPoint {
  readonly event: EventName
  /** Its number among the run's values of this metric, from 0. */
  readonly index: number
  readonly step: number | null
  readonly episode: number | null
  /** Null is missing. */
  readonly value: number | null
}

export interface Series {
  readonly run: string
  readonly labels: Labels
  readonly metric: string
  /** How many points there were before thinning. */
  readonly count: number
  readonly points: readonly SeriesPoint[]
}

interface Place {
  readonly page: Float64Array
  readonly at: number
  readonly index: number
  readonly value: number
}

type Filter = (rows: Float64Array, at: number, index: number) => boolean

/** One series for each run that has the metric. */
export function readSeries(
  reader: CachedReader,
  target: string | undefined,
  metric: string,
  query: SeriesQuery = {},
): Series[] {
  const { where, from, to, buckets } = query
  // The chart of a whole series is asked for again and again, and is small beside what it is made from.
  const isOverview = buckets !== undefined && [where, from, to].every((part) => part === undefined)
  const read = (): Series[] => readAfresh(reader, target, metric, query)
  const name = `chart ${JSON.stringify([target, metric])}`
  return isOverview ? reader.cache.remember(name, reader.chain.cursor.position, read, `${buckets}`) : read()
}

function readAfresh(
  reader: CachedReader,
  target: string | undefined,
  metric: string,
  { where, from = -Infinity, to = Infinity, buckets }: SeriesQuery,
): Series[] {
  if (buckets !== undefined && !(Number.isInteger(buckets) && buckets > 0))
    throw new AntelogError('bad-input', `buckets: expected a whole number from 1, got ${buckets}`)
  const rows = readRows(reader, target)
  if (!rows.metrics.has(metric)) throw noSuchMetric(rows, metric)
  const selector = checkSelector(rows, where)
  const ofEpisodes = selector.filter(({ label }) => !rows.dataset.runLabels.has(label))
  const runs = selectRows(
    rows.dataset.rows,
    selector.filter((match) => !ofEpisodes.includes(match)),
  )
  const streams = runs.map((run) => rows.sources.get(run)!.stream)
  return readStoredSeries(reader, streams, metric).flatMap((stored, index) => {
    const { labels, episodes: all = [] } = runs[index]!
    const chosen = new Set(selectRows(all, ofEpisodes))
    const isWanted: Filter = (page, at, index) => {
      const given = page[at + COLUMN.step]!
      const step = Number.isNaN(given) ? index : given
      return (
        step >= from &&
        step <= to &&
        (ofEpisodes.length === 0 || chosen.has(all[page[at + COLUMN.episode]!]!))
      )
    }
    const isWhole = from === -Infinity && to === Infinity && ofEpisodes.length === 0
    const count = isWhole ? stored.count : countOf(stored, isWanted)
    if (count === 0) return []
    const points = thin(stored, isWanted, Math.ceil(count / (buckets ?? count)), count)
    return [{ run: stored.stream, labels, metric, count, points }]
  })
}

function countOf(stored: StoredSeries, isWanted: Filter): number {
  let [count, index] = [0, 0]
  for (const page of stored.pages())
    for (let at = 0; at < page.length; at += ROW_WIDTH) if (isWanted(page, at, index++)) count++
  return count
}

/** Of each `width` points it keeps the least, the greatest, and the first of each value that has no height. */
function thin(stored: StoredSeries, isWanted: Filter, width: number, count: number): SeriesPoint[] {
  const points: SeriesPoint[] = []
  const kept = new Map<unknown, Place>()
  let least: Place | undefined
  let greatest: Place | undefined
  let [index, taken] = [-1, 0]
  for (const page of stored.pages()) {
    for (let at = 0; at < page.length; at += ROW_WIDTH) {
      if (!isWanted(page, at, ++index)) continue
      const value = page[at + COLUMN.value]!
      const isNull = page[at + COLUMN.rev]! < 0
      if (++taken === 1 || taken === count)
        kept.set(taken === 1 ? 'first' : 'last', { page, at, index, value })
      if (isNull || !Number.isFinite(value)) {
        kept.getOrInsert(isNull ? null : value, { page, at, index, value })
      } else {
        if (!least || value < least.value) least = { page, at, index, value }
        if (!greatest || value > greatest.value) greatest = { page, at, index, value }
      }
      if (taken % width !== 0 && taken !== count) continue
      const places = least ? [least, greatest!, ...kept.values()] : [...kept.values()]
      for (const place of places.sort((a, b) => a.index - b.index))
        if (place.index !== points.at(-1)?.index) points.push(pointAt(stored, place))
      if (kept.size > 0) kept.clear()
      least = greatest = undefined
    }
  }
  return points
}

function pointAt({ stream }: StoredSeries, { page, at, index, value }: Place): SeriesPoint {
  const orNull = (number: number): number | null => (Number.isNaN(number) ? null : number)
  const rev = page[at + COLUMN.rev]!
  return {
    event: formatEventName(stream, Math.abs(rev)),
    index,
    step: orNull(page[at + COLUMN.step]!),
    episode: orNull(page[at + COLUMN.episode]!),
    value: rev < 0 ? null : value,
  }
}
