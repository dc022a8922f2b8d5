import { differences } from '../domain/compare.ts'
import { rowOf, type Tally } from '../domain/tally.ts'
import { decodeValue } from '../events/decode.ts'
import { formatEventName } from '../events/names.ts'
import type { DataOf } from '../events/types.ts'
import type { CachedReader } from './cache/reader.ts'
import { ABSENT, type Change, compareEvents, relativeText } from './compare-events.ts'
import { type RunRecord, readRecords } from './tallies.ts'

export interface Pair {
  readonly a: string
  readonly b: string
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
    const first = isSameChain
      ? undefined
      : compareEvents({ reader: ours, stream: pair.a }, { reader: theirs, stream: pair.b }, (change) =>
          fields.add(change),
        )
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
  const read = relativeText({ reader, stream })
  for (const [name, rev] of run.outputs) {
    const event = formatEventName(stream, rev)
    const { value } = decodeValue(read(reader.event(event))) as DataOf<'output'>
    outcomes.set(`output ${name}`, { event, value })
  }
  return outcomes
}
