// The ledger as flat tables. Every row names its event, and labels stay text, so that a seed keeps its digits.
import { labelOf, numberOf, type Row } from '../../domain/expression/rows.ts'
import { decodeValue } from '../../events/decode.ts'
import { encodeValue } from '../../events/encode.ts'
import { dataTextOf } from '../../events/line.ts'
import { formatEventName } from '../../events/names.ts'
import type { DataOf } from '../../events/types.ts'
import type { CachedReader } from '../cache/reader.ts'
import { findRuns, findStreams } from '../find.ts'
import { noSuch } from '../no-such.ts'
import { type Rows, readRows } from '../rows.ts'
import { sweepFrom } from '../sweep.ts'

export const SHEETS = ['runs', 'episodes', 'metrics', 'events'] as const
export type SheetName = (typeof SHEETS)[number]

export type Cell = string | number | null

export interface Column {
  readonly name: string
  /** A `json` cell is JSON text. */
  readonly type: 'text' | 'count' | 'number' | 'json'
}

export interface Sheet {
  readonly columns: readonly Column[]
  readonly rows: Iterable<readonly Cell[]>
}

export function readSheet(reader: CachedReader, name: SheetName, target?: string): Sheet {
  if (!SHEETS.includes(name)) throw noSuch('export', name, SHEETS)
  if (name === 'events') return eventSheet(reader, target)
  const rows = readRows(reader, target)
  if (name === 'metrics') return metricSheet(reader, rows)
  const runs = rows.dataset.rows
  return tallySheet(reader, rows, name === 'runs' ? runs : runs.flatMap(({ episodes = [] }) => episodes))
}

/** `event` is the run's last, up to which the row is counted. */
function tallySheet(reader: CachedReader, { sources }: Rows, rows: readonly Row[]): Sheet {
  const labels = labelsOf(reader, sources, rows)
  const names = [...new Set(rows.flatMap(({ values }) => [...values.keys()]))]
  const columns = withColumns(
    withColumns(textColumns('event', 'run', 'study', 'status'), labels, 'label', 'text'),
    names,
    'metric',
    'number',
  )
  const cellsOf = (row: Row): Cell[] => {
    const { stream, tally } = sources.get(row)!
    const { study = null, length } = reader.head(stream)
    return [
      ...[formatEventName(stream, length - 1), stream, study, tally.status],
      ...labels.map((label) => labelOf(row, label) ?? null),
      ...names.map((name) => row.values.get(name) ?? (name.startsWith('spent.') ? 0 : null)),
    ]
  }
  return { columns, rows: rows.map(cellsOf) }
}

/** One row for each value of each `metric` event. `json` holds every value that is not an ordinary number. */
function metricSheet(reader: CachedReader, { streams, dataset, sources }: Rows): Sheet {
  const labels = labelsOf(reader, sources, [...sources.keys()])
  const fixed: Column[] = [
    ...textColumns('event', 'run', 'study'),
    { name: 'step', type: 'number' },
    { name: 'name', type: 'text' },
    { name: 'value', type: 'number' },
    { name: 'json', type: 'text' },
  ]
  function* rows(): Generator<Cell[]> {
    const cellsOf = (row: Row): Cell[] => labels.map((label) => labelOf(row, label) ?? null)
    const places = new Map(
      dataset.rows.map((run, index) => [streams[index]!, { run, episodes: 0, cells: cellsOf(run) }]),
    )
    for (const { stream, rev, type, line } of sweepFrom(reader, streams)) {
      const place = places.get(stream)!
      if (type === 'episode.started') place.cells = cellsOf(place.run.episodes![place.episodes++]!)
      if (type === 'episode.finished') place.cells = cellsOf(place.run)
      if (type !== 'metric') continue
      const { step = null, values } = decodeValue(dataTextOf(line)) as DataOf<'metric'>
      const [event, study = null] = [formatEventName(stream, rev), reader.head(stream).study]
      for (const [name, value] of Object.entries(values)) {
        const json = Number.isFinite(value) && !Object.is(value, -0) ? null : encodeValue(value)
        yield [event, stream, study, step, name, numberOf(value), json, ...place.cells]
      }
    }
  }
  return { columns: withColumns(fixed, labels, 'label', 'text'), rows: rows() }
}

function eventSheet(reader: CachedReader, target: string | undefined): Sheet {
  const streams = findStreams(reader, target)
  const isStudy = streams.length === 1 && streams[0]!.startsWith('study/')
  const chosen = isStudy ? [...streams, ...findRuns(reader, streams[0]).streams] : streams
  function* rows(): Generator<Cell[]> {
    for (const { stream, rev, type, position, line } of sweepFrom(reader, chosen))
      yield [formatEventName(stream, rev), stream, type, rev, position, dataTextOf(line)]
  }
  const counts = ['rev', 'position'].map((name): Column => ({ name, type: 'count' }))
  return {
    columns: [...textColumns('event', 'stream', 'type'), ...counts, { name: 'data', type: 'json' }],
    rows: rows(),
  }
}

/** All but the `run` and the `study` that queries add, which have their own columns. */
function labelsOf(reader: CachedReader, sources: Rows['sources'], rows: readonly Row[]): string[] {
  const labels = new Set<string>()
  for (const row of rows) {
    const { stream } = sources.get(row)!
    const added = new Map([
      ['run', stream],
      ['study', reader.head(stream).study],
    ])
    for (const [label, value] of Object.entries(row.labels)) if (value !== added.get(label)) labels.add(label)
  }
  return [...labels]
}

function textColumns(...names: string[]): Column[] {
  return names.map((name) => ({ name, type: 'text' }))
}

/** A name that is taken gets `kind` before it: a label `status` becomes `label.status`. */
function withColumns(
  columns: readonly Column[],
  names: readonly string[],
  kind: string,
  type: Column['type'],
): Column[] {
  const taken = new Set(columns.map(({ name }) => name))
  const added = names.map((given) => {
    let name = given
    while (taken.has(name)) name = `${kind}.${name}`
    taken.add(name)
    return { name, type }
  })
  return [...columns, ...added]
}
