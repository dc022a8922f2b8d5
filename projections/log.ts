import { setTimeout } from 'node:timers/promises'
import { AntelogError } from '../events/errors.ts'
import { type Event, parseLine, typeOfLine } from '../events/line.ts'
import { type EventName, formatEventName, suggest } from '../events/names.ts'
import { EVENT_TYPES, type EventType, lookUpType } from '../events/types.ts'
import type { StoredLine } from '../ledger/lines.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import { findStreams, matcherOf } from './find.ts'
import { sweepFrom } from './sweep.ts'

export interface LogQuery<Type extends string = EventType> {
  /** A stream's name, or a pattern such as `run/forage/*`. */
  readonly streams?: string
  readonly types?: readonly Type[]
  /** The first position. */
  readonly from?: number
}

export type LoggedEvent<Type extends EventType = EventType> = Event<Type> & {
  readonly name: EventName
  readonly position: number
}

const POLL_MS = 100
/** A store that notifies is asked again this often, which is how soon a follower ends once it is told to. */
const LISTEN_MS = 1000

export function loggedEventOf({ sources }: LedgerReader, { position, line }: StoredLine): LoggedEvent {
  const event = parseLine(line, sources)
  return Object.assign(event, { name: formatEventName(event.stream, event.rev), position })
}

/** Lines in the log's order. With `mayBeAbsent`, a name that no stream has yet is no mistake. */
export function* readLog(
  reader: LedgerReader,
  { streams, types, from = 0, mayBeAbsent = false }: LogQuery<string> & { readonly mayBeAbsent?: boolean },
): Generator<StoredLine> {
  checkTypes(types)
  const chosen =
    mayBeAbsent && streams !== undefined
      ? [...reader.chain.streams.keys()].filter(matcherOf(streams))
      : findStreams(reader, streams)
  for (const stored of sweepFrom(reader, chosen, from))
    if (!types || types.includes(typeOfLine(stored.line))) yield stored
}

/** The lines so far, and then each lot of new ones once it is sealed. Ends only by `signal`. */
export async function* followLog(
  reader: LedgerReader,
  query: LogQuery<string>,
  signal?: AbortSignal,
): AsyncGenerator<Iterable<StoredLine>> {
  for (let from = query.from ?? 0; !signal?.aborted;) {
    const end = reader.chain.cursor.position
    // Another caller may refresh the reader while this lot is being taken.
    yield before(end, readLog(reader, { ...query, from }))
    from = Math.max(from, end)
    while (!signal?.aborted && reader.chain.cursor.position === end && !reader.refresh())
      await waitForMore(reader)
  }
}

function waitForMore({ store, chain }: LedgerReader): Promise<void> {
  return store.waitForAppend?.(chain.cursor, LISTEN_MS) ?? setTimeout(POLL_MS)
}

function* before(end: number, lines: Iterable<StoredLine>): Generator<StoredLine> {
  for (const line of lines) if (line.position < end) yield line
}

function checkTypes(types: readonly string[] = []): void {
  const stray = types.find((type) => !lookUpType(type))
  if (stray === undefined) return
  const known = Object.values(EVENT_TYPES).flatMap(Object.keys)
  throw new AntelogError(
    'bad-input',
    `there is no event type ${JSON.stringify(stray)}.${suggest(stray, known)}`,
  )
}
