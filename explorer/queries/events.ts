// A stream's events in pages of bounded size, so that the page never needs the whole log.
import { type Hash, hashLine } from '../../events/hash.ts'
import { dataTextOf, typeOfLine } from '../../events/line.ts'
import type { DataOf, EventType } from '../../events/types.ts'
import type { LedgerReader } from '../../ledger/reader.ts'
import { PAGE_SIZES } from '../protocol.ts'

export interface EventRow {
  readonly rev: number
  readonly position: number
  readonly type: EventType
  /** Its canonical text, or the start of that. */
  readonly data: string
  /** The whole text's length, where it is cut. */
  readonly cutFrom?: number
}

export interface EventView extends EventRow {
  readonly stream: string
  readonly prev: Hash
  readonly hash: Hash
}

/** The landmarks of a run's timeline. */
export interface Outline {
  readonly worlds: readonly { readonly rev: number; readonly labels: DataOf<'episode.started'>['labels'] }[]
  readonly marks: readonly { readonly rev: number; readonly type: EventType }[]
}

const PAGE_CHARACTERS = 2_000_000
const CUT_CHARACTERS = 1000
const EVENT_CHARACTERS = 1_000_000
/** A longer run has no outline, since that would take reading it all. */
const MOST_OUTLINED_EVENTS = 200_000
const MOST_WORLDS = 5000
const MARK_PLACES = 400
const MARKED: readonly EventType[] = ['episode.started', 'promotion', 'rejection', 'rollback']

export function readEventPage(reader: LedgerReader, stream: string, page: number): EventRow[] {
  const rows: EventRow[] = []
  const first = page * PAGE_SIZES.events
  let room = PAGE_CHARACTERS
  for (const { position, line } of first < reader.head(stream).length ? reader.lines(stream, first) : []) {
    const text = dataTextOf(line)
    const data = cut(text, text.length <= room ? room : CUT_CHARACTERS)
    room -= data.data.length
    rows.push({ rev: first + rows.length, position, type: typeOfLine(line), ...data })
    if (rows.length === PAGE_SIZES.events) break
  }
  return rows
}

export function readEventView(reader: LedgerReader, name: string): EventView {
  const { stream, rev, position, type, prev, line } = reader.event(name)
  return {
    stream,
    rev,
    position,
    type,
    prev,
    hash: hashLine(line),
    ...cut(dataTextOf(line), EVENT_CHARACTERS),
  }
}

export function readOutline(reader: LedgerReader, stream: string): Outline {
  const { length } = reader.head(stream)
  const worlds: Outline['worlds'][number][] = []
  const marks = new Map<string, Outline['marks'][number]>()
  let labels = {}
  let rev = 0
  for (const stored of length <= MOST_OUTLINED_EVENTS ? reader.lines(stream) : []) {
    const type = typeOfLine(stored.line)
    if (type === 'episode.started') ({ labels } = reader.parse(stored).data as DataOf<'episode.started'>)
    if (type === 'episode.finished') labels = {}
    if (type === 'world.opened' && worlds.length < MOST_WORLDS) worlds.push({ rev, labels })
    if (MARKED.includes(type)) marks.set(`${type} ${Math.floor((MARK_PLACES * rev) / length)}`, { rev, type })
    rev++
  }
  return { worlds, marks: [...marks.values()] }
}

function cut(text: string, most: number): Pick<EventRow, 'data' | 'cutFrom'> {
  return text.length <= most
    ? { data: text }
    : { data: text.slice(0, most).toWellFormed(), cutFrom: text.length }
}
