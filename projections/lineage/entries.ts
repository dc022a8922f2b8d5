import { textOf } from '../../events/bytes.ts'
import type { Cost } from '../../events/fields.ts'
import type { Hash } from '../../events/hash.ts'
import { type EventName, parseEventName } from '../../events/names.ts'

/** Entries are plain JSON: recorded values are kept as their canonical text. */
export type Entry = {
  readonly rev: number
  readonly lineage: string
  /** Set where the event gives the lineage another incumbent, or none. */
  readonly crowns?: EventName | null
  /** What the run spent since its last candidate or decision. */
  readonly cost?: Cost
} & (
  | { readonly type: 'candidate'; readonly parents: readonly EventName[]; readonly content: Hash }
  | {
      readonly type: 'promotion' | 'rejection'
      readonly of: number
      readonly reason?: string
      readonly evidence?: string
      readonly cited: readonly { readonly rev: number; readonly data: string }[]
    }
  | {
      readonly type: 'rollback'
      readonly from: EventName | null
      readonly to: EventName
      readonly reason?: string
    }
)

export function parseEntries(bytes: Uint8Array): Entry[] {
  return JSON.parse(textOf(bytes))
}

/** Infinity for whatever is not the name of one of the run's own events. */
export function revIn(stream: string, name: unknown): number {
  const parsed = parseEventName(name)
  return parsed?.stream === stream ? parsed.rev : Number.POSITIVE_INFINITY
}

/** The revs of the candidates that an entry concerns. A rollback's are `from` and then `to`. */
export function subjectsOf(stream: string, entry: Entry): number[] {
  if (entry.type === 'rollback') return [revIn(stream, entry.from), revIn(stream, entry.to)]
  return [entry.type === 'candidate' ? entry.rev : entry.of]
}
