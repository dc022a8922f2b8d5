// Users' own projections: an immer reducer over events, whose state is cached where it has a version.
import { deserialize, serialize } from 'node:v8'
import { type Draft, enableMapSet, type Immutable, isDraft, isDraftable, produce } from 'immer'
import { AntelogError, messageOf } from '../events/errors.ts'
import { sha256 } from '../events/hash.ts'
import type { EventType } from '../events/types.ts'
import type { CachedReader } from './cache/reader.ts'
import { type LoggedEvent, loggedEventOf, readLog } from './log.ts'

export interface Projection<State extends object, Type extends EventType = EventType> {
  readonly name: string
  /** Asks for the state to be cached. It must differ whenever what `reduce` calls or closes over does. */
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
  const start = keepable(name, () => serialize(initial))
  // Nothing shows what `reduce` closes over, so only its author can say that a saved state is still right.
  if (version === undefined) return reduceFrom(reader, projection, 0, deserialize(start)) as Immutable<State>

  const { cache, chain } = reader
  const file = `projection ${name}`
  const definition = sha256(JSON.stringify([version, streams, types, `${reduce}`, sha256(start)]))
  const saved = cache.get<{ definition: string; state: State }>(file, 'state')
  const isUsable = saved?.state.definition === definition && saved.progress <= chain.cursor.position
  const [from, before] = isUsable ? [saved.progress, saved.state.state] : [0, deserialize(start) as State]
  if (from === chain.cursor.position) return before as Immutable<State>

  const state = reduceFrom(reader, projection, from, before)
  keepable(name, () =>
    cache.set(file, [['state', { progress: chain.cursor.position, state: { definition, state } }]]),
  )
  cache.write()
  // Read back, so that the first answer is just what the next will be.
  return cache.get<{ state: Immutable<State> }>(file, 'state')!.state.state
}

function reduceFrom<State extends object, Type extends EventType>(
  reader: CachedReader,
  { name, streams, types, reduce }: Projection<State, Type>,
  from: number,
  before: State,
): State {
  const refusal = (rule: string): AntelogError =>
    new AntelogError('bad-input', `the projection ${name}: reduce must ${rule}`)
  let hasReturnedState = false
  enableMapSet()
  // One draft takes all the new events, and is dropped whole if the reducer throws.
  const state = produce(before, (draft) => {
    for (const line of readLog(reader, { streams, types, from, mayBeAbsent: true })) {
      const returned: unknown = reduce(draft, loggedEventOf(reader, line) as LoggedEvent<Type>)
      if (returned instanceof Promise) throw refusal('not be async')
      hasReturnedState ||= isDraftable(returned) && !isDraft(returned)
    }
  })
  if (hasReturnedState && state === before && from === 0)
    throw refusal('change the state in place, and not return a new one')
  return state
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
