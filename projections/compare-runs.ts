import { differences } from '../domain/compare.ts'
import { rowOf, type Tally } from '../domain/tally.ts'
import { decodeValue } from '../events/decode.ts'
import { dataTextOf } from '../events/line.ts'
import { type EventName, formatEventName } from '../events/names.ts'
import type { DataOf } from '../events/types.ts'
import type { CachedReader } from './cache/reader.ts'
import { append } from './collect.ts'
import { type SweptLine, sweep } from './sweep.ts'
import { type RunRecord, readRecords } from './tallies.ts'

export interface Pair {
  readonly a: string
  readonly b: string
}

/** One field on both sides. A side that lacks the event has no name, and one that lacks the field has no value. */
export interface Change {
  readonly field: string
  readonly a: { readonly event: EventName | null; readonly value: unknown }
  readonly b: Change['a']
}

/** How often a field differs, such as `receipt.consequence.position[*]`, and where it does so first. */
export interface FieldChange extends Change {
  readonly count: number
}

export interface Trace {
  readonly runs: { readonly compared: number; readonly differing: number }
  /** The first event that differs, in the first pair of runs that do. Their labels count only if nothing else. */
  readonly first: Change | null
  readonly fields: readonly FieldChange[]
  /** Differences in what runs and their episodes end with. */
  readonly outcomes: readonly FieldChange[]
}

class Counter {
  readonly changes = new Map<string, FieldChange & { count: number }>()

  add(change: Change): void {
    const field = change.field.replace(/\[\d+\]/g, '[*]')
    const known = this.changes.get(field)
    if (known) known.count++
    else this.changes.set(field, { ...change, field, count: 1 })
  }
}

export function compareRuns(ours: CachedReader, theirs: CachedReader, pairs: readonly Pair[]): Trace {
  const fields = new Counter()
  const outcomes = new Counter()
  const firsts = pairs.flatMap((pair) => {
    const isSameChain = ours.head(pair.a).hash === theirs.head(pair.b).hash
    const first = isSameChain ? undefined : compareEvents(ours, theirs, pair, fields)
    return first ? [{ ...pair, first }] : []
  })
  const streamsOf = (side: keyof Pair): string[] => firsts.map((pair) => pair[side])
  const [before, after] = [readRecords(ours, streamsOf('a')), readRecords(theirs, streamsOf('b'))]
  for (const [index, pair] of firsts.entries()) {
    const [a, b] = [outcomesOf(ours, before[index]!, pair.a), outcomesOf(theirs, after[index]!, pair.b)]
    for (const field of new Set([...a.keys(), ...b.keys()])) {
      const [one = ABSENT, other = ABSENT] = [a.get(field), b.get(field)]
      if (!differences(one.value, other.value).next().done) outcomes.add({ field, a: one, b: other })
    }
  }
  return {
    runs: { compared: pairs.length, differing: firsts.length },
    first: firsts[0]?.first ?? null,
    fields: [...fields.changes.values()],
    outcomes: [...outcomes.changes.values()],
  }
}

const ABSENT = { event: null, value: undefined }

/**
 * Finds the first difference rev by rev. Fields are counted between the nth events of each type,
 * so that one added event does not make all that follow it differ.
 */
function compareEvents(
  ours: CachedReader,
  theirs: CachedReader,
  pair: Pair,
  fields: Counter,
): Change | undefined {
  const sides = [sweep(ours, new Map([[pair.a, 0]])), sweep(theirs, new Map([[pair.b, 0]]))]
  const [readOurs, readTheirs] = [textReader(ours, pair.a), textReader(theirs, pair.b)]
  const changesOf = (a: SweptLine | undefined, b: SweptLine | undefined): Change[] => {
    const sideOf = (event: typeof a, value: unknown): Change['a'] =>
      event ? { event: formatEventName(event.stream, event.rev), value } : ABSENT
    if (!a || !b || a.type !== b.type)
      return [{ field: a && b ? 'type' : (a ?? b)!.type, a: sideOf(a, a?.type), b: sideOf(b, b?.type) }]
    const [one, other] = [readOurs(a), readTheirs(b)]
    if (one === other) return []
    return [...differences(decodeValue(one), decodeValue(other))].map(({ field, recorded, other }) => ({
      field: `${a.type}.${field}`,
      a: sideOf(a, recorded),
      b: sideOf(b, other),
    }))
  }
  const waiting = sides.map(() => new Map<string, SweptLine[]>())
  const taken = new Map<string, number>()
  let start: Change | undefined
  let first: Change | undefined
  for (;;) {
    const [a, b] = sides.map((side) => side.next().value as SweptLine | undefined)
    if (!a && !b) break
    if (a?.type === 'run.started') {
      const changes = changesOf(a, b)
      for (const change of changes) fields.add(change)
      start = changes[0]
      continue
    }
    first ??= changesOf(a, b)[0]
    if (!first) continue
    for (const [side, event] of [a, b].entries()) {
      if (!event) continue
      const queue = waiting[1 - side]!.get(event.type) ?? []
      const at = taken.get(event.type) ?? 0
      const partner = queue[at]
      if (!partner) {
        if ((side === 0 ? b : a) || waiting[side]!.has(event.type)) append(waiting[side]!, event.type, event)
        else fields.add((side === 0 ? changesOf(event, undefined) : changesOf(undefined, event))[0]!)
        continue
      }
      delete queue[at]
      taken.set(event.type, at + 1 < queue.length ? at + 1 : 0)
      if (at + 1 === queue.length) waiting[1 - side]!.delete(event.type)
      for (const change of side === 0 ? changesOf(event, partner) : changesOf(partner, event))
        fields.add(change)
    }
  }
  for (const [side, queues] of waiting.entries()) {
    for (const event of [...queues.values()].flat())
      fields.add((side === 0 ? changesOf(event, undefined) : changesOf(undefined, event))[0]!)
  }
  return first ?? start
}

/** An event's data, with names in its own run and study made relative, so that copies compare as equal. */
function textReader(
  reader: CachedReader,
  stream: string,
): (event: Pick<SweptLine, 'type' | 'line'>) => string {
  const { study } = reader.head(stream)
  const own = `${JSON.stringify(stream).slice(0, -1)}@`
  return ({ type, line }) => {
    const text = dataTextOf(line).replaceAll(own, '"@')
    if (study === undefined) return text
    const relative = text.replaceAll(`"run/${study}/`, '"./')
    // An input's hash depends on the freeze. Whether the input itself differs shows in the run that gave it.
    return type === 'run.started' ? relative.replace(/"hash":"[0-9a-f]{64}",/g, '') : relative
  }
}

function outcomesOf(reader: CachedReader, { run }: RunRecord, stream: string): Map<string, Change['a']> {
  const outcomes = new Map<string, Change['a']>()
  const last = reader.head(stream).length - 1
  const row = rowOf(run.tally)
  const note = (prefix: string, tally: Tally, values: typeof row.values): void => {
    outcomes.set(`${prefix}status`, { event: formatEventName(stream, last), value: tally.status })
    for (const [name, value] of values)
      outcomes.set(prefix + name, {
        event: formatEventName(stream, tally.metrics.get(name)?.rev ?? last),
        value,
      })
  }
  note('', run.tally, row.values)
  for (const [index, episode] of run.tally.episodes.entries())
    note(`episodes[${index}].`, episode, row.episodes![index]!.values)
  const read = textReader(reader, stream)
  for (const [name, rev] of run.outputs) {
    const event = formatEventName(stream, rev)
    const { value } = decodeValue(read(reader.event(event))) as DataOf<'output'>
    outcomes.set(`output ${name}`, { event, value })
  }
  return outcomes
}
