// Users' own projections: an immer reducer over events, whose state is cached as the built-in ones' are.
import { deserialize, serialize } from 'node:v8'
import { type Draft, enableMapSet, type Immutable, produce } from 'immer'
import { AntelogError, messageOf } from '../events/errors.ts'
import { sha256 } from '../events/hash.ts'
import type { EventType } from '../events/types.ts'
import type { CachedReader } from './cache/reader.ts'
import { type LoggedEvent, loggedEventOf, readLog } from './log.ts'

export interface Projection<State extends object, Type extends EventType = EventType> {
  readonly name: string
  /** Change it when something that `reduce` calls or closes over changes. Its own text is watched already. */
  readonly version?: string | number
  /** A stream's name, or a pattern such as `run/forage/*`. By default, every stream. */
  readonly streams?: string
  /** Events of other types are not even parsed. */
  readonly types?: readonly Type[]
  readonly initial: State
  /** Changes `state` in place, for each event in the log's order. */
  reduce(state: Draft<State>, event: LoggedEvent<Type>): void
}

export function defineProjection<State extends object, const Type extends EventType = EventType>(
  projection: Projection<State, Type>,
): Projection<State, Type> {
  return projection
}

export function readProjection<State extends object, Type extends EventType>(
  reader: CachedReader,
  projection: Projection<State, Type>,
): Immutable<State> {
  const { name, version, streams, types, initial, reduce } = projection
  if (typeof name !== 'string' || typeof reduce !== 'function' || typeof initial !== 'object' || !initial)
    throw new AntelogError(
      'bad-input',
      'a projection needs a name, an object as initial, and a function reduce',
    )
  const { cache, chain } = reader
  const file = `projection ${name}`
  const start = keepable(name, () => serialize(initial))
  const definition = sha256(JSON.stringify([version, streams, types, `${reduce}`, sha256(start)]))
  const saved = cache.get<{ definition: string; state: State }>(file, 'state')
  const isUsable = saved?.state.definition === definition && saved.progress <= chain.cursor.position
  const [from, before] = isUsable ? [saved.progress, saved.state.state] : [0, deserialize(start) as State]
  if (from === chain.cursor.position) return before as Immutable<State>

  enableMapSet()
  // One draft takes all the new events, and is dropped whole if the reducer throws.
  const state = produce(before, (draft) => {
    for (const line of readLog(reader, { streams, types, from, mayBeAbsent: true })) {
      const returned: unknown = reduce(draft, loggedEventOf(reader, line) as LoggedEvent<Type>)
      if (returned instanceof Promise)
        throw new AntelogError('bad-input', `the projection ${name}: reduce must not be async`)
    }
  })
  keepable(name, () =>
    cache.set(file, [['state', { progress: chain.cursor.position, state: { definition, state } }]]),
  )
  cache.write()
  // Read back, so that the first answer is just what the next will be.
  return cache.get<{ state: Immutable<State> }>(file, 'state')!.state.state
}

function keepable<Result>(name: string, keep: () => Result): Result {
  try {
    return keep()
  } catch (error) {
    const advice = 'Keep data in it, and of a blob only its hash'
    throw new AntelogError(
      'bad-value',
      `the state of ${name} cannot be cached (${messageOf(error)}). ${advice}`,
    )
  }
}
