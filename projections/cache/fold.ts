// Brings a projection of each stream up to date, reading only the events that its cached state has not seen.
import { AntelogError, messageOf } from '../../events/errors.ts'
import { sha256 } from '../../events/hash.ts'
import { formatEventName } from '../../events/names.ts'
import { type SweptLine, sweep } from '../sweep.ts'
import type { Saved } from './cache.ts'
import type { CachedReader } from './reader.ts'

export interface Fold<State> {
  take(event: SweptLine): void
  finish(): State
}

export interface StreamProjection<State> {
  readonly name: string
  start(stream: string): Fold<State>
  /** Nothing where a page that it needs is lost. */
  resume(stream: string, state: State): Fold<State> | undefined
}

/** The state of each of `streams`. With `afresh`, what the cache has of them is replaced unread. */
export function project<State>(
  reader: CachedReader,
  projection: StreamProjection<State>,
  streams: readonly string[],
  afresh = false,
): State[] {
  const { cache } = reader
  const fileOf = (stream: string): string => shelfOf(reader, projection.name, stream)
  const states = new Map<string, State>()
  const folds = new Map<string, Fold<State>>()
  const from = new Map<string, number>()
  for (const stream of streams) {
    const { length } = reader.head(stream)
    const saved = afresh ? undefined : cache.get<State>(fileOf(stream), stream)
    if (saved?.progress === length) {
      states.set(stream, saved.state)
      continue
    }
    const fold = saved && saved.progress < length ? projection.resume(stream, saved.state) : undefined
    if (fold) folds.set(stream, fold)
    from.set(stream, fold ? saved!.progress : 0)
  }

  const changes = new Map<string, [string, Saved<State>][]>()
  let current: { stream: string; fold: Fold<State>; length: number } | undefined
  for (const event of sweep(reader, from)) {
    const { stream } = event
    if (current?.stream !== stream) {
      const fold = folds.getOrInsertComputed(stream, projection.start)
      current = { stream, fold, length: reader.head(stream).length }
    }
    take(current.fold, event)
    if (event.rev + 1 < current.length) continue
    const [file, state] = [fileOf(stream), current.fold.finish()]
    folds.delete(stream)
    states.set(stream, state)
    changes.getOrInsert(file, []).push([stream, { progress: current.length, state }])
  }
  const unread = streams.find((stream) => !states.has(stream))
  if (unread !== undefined)
    throw new AntelogError('damaged', `the events of ${unread} are no longer where the log had them`)
  for (const [file, entries] of changes) cache.set(file, entries)
  cache.write()
  return streams.map((stream) => states.get(stream)!)
}

/** A stream's state where the cache has it up to date. It reads no event. */
export function cachedState<State>(
  reader: CachedReader,
  projection: string,
  stream: string,
): State | undefined {
  const saved = reader.cache.get<State>(shelfOf(reader, projection, stream), stream)
  return saved?.progress === reader.head(stream).length ? saved.state : undefined
}

/** lowdb rewrites a file whole, so each study has its own, and other streams are spread over 256. */
function shelfOf(reader: CachedReader, projection: string, stream: string): string {
  const { study } = reader.head(stream)
  return `${projection}\n${study === undefined ? sha256(stream).slice(0, 2) : `study/${study}`}`
}

/** A query checks hashes and seals but no rules, so it may meet an event that no recorder would have written. */
function take(fold: Fold<unknown>, event: SweptLine): void {
  try {
    fold.take(event)
  } catch (error) {
    const name = formatEventName(event.stream, event.rev)
    throw new AntelogError(
      'rule-broken',
      `${name} makes no sense in its run (${messageOf(error)}). "antelog verify" names the rule that it breaks`,
      { event: name, position: event.position },
    )
  }
}
