// A metric's values in the order of recording. Steps may repeat or go back, and every value is kept.
import { numberOf } from '../domain/expression/rows.ts'
import { decodeValue } from '../events/decode.ts'
import { encodeValue } from '../events/encode.ts'
import { dataTextOf } from '../events/line.ts'
import type { DataOf } from '../events/types.ts'
import type { Page } from './cache/cache.ts'
import { type Fold, project, type StreamProjection } from './cache/fold.ts'
import { pagesOf } from './cache/pages.ts'
import type { CachedReader } from './cache/reader.ts'
import { NUMBER } from './lean.ts'

/** A page is rows of these four doubles. NaN is no step and no episode, and a negative rev marks a null. */
export const COLUMN = { rev: 0, step: 1, value: 2, episode: 3 } as const
export const ROW_WIDTH = 4

const PAGE_ROWS = 32_768

interface State {
  readonly pages: { readonly page: Page }[]
  count: number
  episodes: number
  isInEpisode: boolean
}

export interface StoredSeries {
  readonly stream: string
  readonly count: number
  pages(): Iterable<Float64Array>
}

export function readStoredSeries(
  reader: CachedReader,
  streams: readonly string[],
  metric: string,
): StoredSeries[] {
  const projection = projectionOf(reader, metric)
  return project(reader, projection, streams).map((state, index) => ({
    stream: streams[index]!,
    count: state.count,
    *pages() {
      const read = pagesOf(reader, projection, streams[index]!, state)
      for (const page of state.pages.keys()) yield rowsIn(read(page))
    },
  }))
}

function projectionOf({ cache }: CachedReader, metric: string): StreamProjection<State> {
  const name = `series ${JSON.stringify(metric)}`
  const read = readerOf(metric)
  const fold = (stream: string, state: State, begun: Float64Array): Fold<State> => {
    let rows = begun
    let filled = begun.length
    const putPage = (isFinal: boolean): void => {
      const bytes = new Uint8Array(rows.buffer.slice(rows.byteOffset, rows.byteOffset + 8 * filled))
      state.pages.push({ page: cache.putPage(`${name} ${state.pages.length} ${stream}`, bytes, isFinal) })
      filled = 0
    }
    return {
      take({ type, line, rev }) {
        if (type === 'episode.started') state.episodes++
        if (type === 'episode.started' || type === 'episode.finished')
          state.isInEpisode = type === 'episode.started'
        const point = type === 'metric' && read(line)
        if (!point) return
        if (filled === rows.length) rows = doubled(rows)
        rows[filled + COLUMN.rev] = point.value === null ? -rev : rev
        rows[filled + COLUMN.step] = point.step
        rows[filled + COLUMN.value] = point.value ?? 0
        rows[filled + COLUMN.episode] = state.isInEpisode ? state.episodes - 1 : Number.NaN
        filled += ROW_WIDTH
        if (++state.count % PAGE_ROWS === 0) putPage(true)
      },
      finish() {
        if (filled > 0) putPage(false)
        return state
      },
    }
  }
  return {
    name,
    start: (stream) =>
      fold(stream, { pages: [], count: 0, episodes: 0, isInEpisode: false }, new Float64Array()),
    resume(stream, state) {
      const last = state.count % PAGE_ROWS === 0 ? new Uint8Array() : cache.getPage(state.pages.pop()!.page)
      return last && fold(stream, state, rowsIn(last))
    },
  }
}

/** Most metric lines hold only plain numbers, and a pattern reads one of them much faster than a parser. */
function readerOf(metric: string): (line: string) => { step: number; value: number | null } | undefined {
  const key = encodeValue({ [metric]: 0 }).slice(1, -2)
  const others = `(?:"[^"\\\\]*":${NUMBER},){0,64}?`
  const plain = new RegExp(
    `^\\{"data":\\{(?:"step":(${NUMBER}),)?"values":\\{${others}${RegExp.escape(key)}(${NUMBER})`,
  )
  return (line) => {
    const match = plain.exec(line)
    if (match) return { step: Number(match[1]), value: Number(match[2]) }
    if (!line.includes(key)) return undefined
    const { step = Number.NaN, values } = decodeValue(dataTextOf(line)) as DataOf<'metric'>
    const given = Object.hasOwn(values, metric) ? values[metric] : undefined
    const value = numberOf(given)
    return value === null && given !== null ? undefined : { step, value }
  }
}

function doubled(rows: Float64Array): Float64Array {
  const wider = new Float64Array(Math.max(2 * rows.length, 16 * ROW_WIDTH))
  wider.set(rows)
  return wider
}

function rowsIn(bytes: Uint8Array): Float64Array {
  const aligned = bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes)
  return new Float64Array(aligned.buffer, aligned.byteOffset, aligned.length / 8)
}
