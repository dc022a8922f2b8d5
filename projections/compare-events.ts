// Two runs' events side by side.
import { differences } from '../domain/compare.ts'
import { decodeValue } from '../events/decode.ts'
import { dataTextOf } from '../events/line.ts'
import { type EventName, formatEventName } from '../events/names.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import { type SweptLine, sweep } from './sweep.ts'

/** One field on both sides. A side that lacks the event has no name, and one that lacks the field has no value. */
export interface Change {
  readonly field: string
  readonly a: { readonly event: EventName | null; readonly value: unknown }
  readonly b: Change['a']
}

export interface Side {
  readonly reader: LedgerReader
  readonly stream: string
}

type Lines = [a: SweptLine | undefined, b: SweptLine | undefined]

export const ABSENT = { event: null, value: undefined }

/**
 * Returns the first difference, found rev by rev. The starts count only if nothing else does, since labels often differ.
 * `note` is told of all differences between the nth events of each type, so that one added event is one difference.
 */
export function compareEvents(ours: Side, theirs: Side, note: (change: Change) => void): Change | undefined {
  const [left, right] = [ours, theirs].map(({ reader, stream }) => sweep(reader, new Map([[stream, 0]])))
  const next = (): Lines => [left!.next().value, right!.next().value]
  const changesOf = comparerOf(ours, theirs)
  const starts = changesOf(next())
  starts.forEach(note)
  const queues = new Map<string, Queue>()
  let first: Change | undefined
  for (let lines = next(); lines[0] || lines[1]; lines = next()) {
    first ??= changesOf(lines)[0]
    if (!first) continue
    for (const [side, line] of lines.entries()) {
      if (!line) continue
      const queue = queues.getOrInsertComputed(line.type, () => new Queue())
      const pair = queue.pair(side, line, lines[1 - side] !== undefined)
      if (pair) changesOf(pair).forEach(note)
    }
  }
  for (const queue of queues.values()) for (const lines of queue.rest()) changesOf(lines).forEach(note)
  return first ?? starts[0]
}

/** An event's data, with names in its own run and study made relative, so that copies compare as equal. */
export function relativeText({ reader, stream }: Side): (event: Pick<SweptLine, 'type' | 'line'>) => string {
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

function comparerOf(ours: Side, theirs: Side): (lines: Lines) => Change[] {
  const [readOurs, readTheirs] = [relativeText(ours), relativeText(theirs)]
  const at = (line: SweptLine | undefined, value: unknown): Change['a'] =>
    line ? { event: formatEventName(line.stream, line.rev), value } : ABSENT
  return ([a, b]) => {
    if (!a || !b || a.type !== b.type)
      return [{ field: a && b ? 'type' : (a ?? b)!.type, a: at(a, a?.type), b: at(b, b?.type) }]
    const [one, other] = [readOurs(a), readTheirs(b)]
    if (one === other) return []
    return [...differences(decodeValue(one), decodeValue(other))].map(({ field, recorded, other }) => ({
      field: `${a.type}.${field}`,
      a: at(a, recorded),
      b: at(b, other),
    }))
  }
}

/** Events of one type by which one side is ahead of the other. */
class Queue {
  private readonly lines = new Map<number, SweptLine>()
  private side = 0
  private taken = 0

  /** The line with its partner, or alone where none can come. Nothing while it waits for one. */
  pair(side: number, line: SweptLine, mayWait: boolean): Lines | undefined {
    const partner = side === this.side ? undefined : this.lines.get(this.taken)
    if (partner) this.lines.delete(this.taken++)
    if (partner || (!mayWait && this.lines.size === 0)) return side === 0 ? [line, partner] : [partner, line]
    this.side = side
    this.lines.set(this.taken + this.lines.size, line)
    return undefined
  }

  rest(): Lines[] {
    return [...this.lines.values()].map((line) => (this.side === 0 ? [line, undefined] : [undefined, line]))
  }
}
