import { differences, type Tolerances } from '../domain/compare.ts'
import { decodeValue } from '../events/decode.ts'
import { encodeValue } from '../events/encode.ts'
import { dataTextOf, typeOfLine } from '../events/line.ts'
import { type EventName, formatEventName } from '../events/names.ts'
import { shorten } from '../events/text.ts'
import type { EventType } from '../events/types.ts'

/** Where a run, done again, first differs from its record. */
export interface Divergence {
  readonly run: string
  readonly event: EventName
  /** How many actions came before it. */
  readonly step: number
  readonly type: EventType
  /** `type` where the events are of different types. */
  readonly field: string
  /** Both as canonical JSON, or undefined for a field or an event that is absent. */
  readonly recorded: string | undefined
  readonly replayed: string | undefined
  readonly side: 'agent' | 'world'
  /** `file:line:column` in the user's code. */
  readonly site: string | undefined
}

export type Mismatch = Pick<Divergence, 'type' | 'field' | 'recorded' | 'replayed' | 'side'>

const LONGEST_VALUE = 200

/** How an event differs from the recorded `line`, beyond the tolerances. */
export function mismatchOf(
  line: string | undefined,
  type: EventType,
  text: string,
  tolerances: Tolerances,
): Mismatch | undefined {
  const replayed = decodeValue(text)
  if (line === undefined)
    return { type, field: 'type', recorded: undefined, replayed: `"${type}"`, side: sideOf(type, replayed) }
  const [recordedType, recorded] = [typeOfLine(line), decodeValue(dataTextOf(line))]
  if (recordedType !== type) {
    const byWorld = isWorldMetric(type, replayed) || isWorldMetric(recordedType, recorded)
    return {
      type: recordedType,
      field: 'type',
      recorded: `"${recordedType}"`,
      replayed: `"${type}"`,
      side: byWorld ? 'world' : 'agent',
    }
  }
  for (const difference of differences(recorded, replayed, tolerances)) {
    const [ours, theirs] = [difference.recorded, difference.other].map((value) =>
      value === undefined ? value : encodeValue(value),
    )
    return { type, field: difference.field, recorded: ours, replayed: theirs, side: sideOf(type, replayed) }
  }
  return undefined
}

/** A recorded event for which the replay gave none. */
export function absenceOf(type: EventType): Mismatch {
  return { type, field: 'type', recorded: `"${type}"`, replayed: undefined, side: 'agent' }
}

export function placeMismatch(
  mismatch: Mismatch,
  run: string,
  rev: number,
  step: number,
  site: string | undefined,
): Divergence {
  return { run, event: formatEventName(run, rev), step, ...mismatch, site }
}

export function describeDivergence({
  event,
  step,
  type,
  field,
  recorded,
  replayed,
  side,
  site,
}: Divergence): string {
  const shown = (text = 'nothing'): string => shorten(text, LONGEST_VALUE)
  return [
    `the ${side} diverged at ${event} (${type}, step ${step})`,
    `  field     ${field}`,
    `  recorded  ${shown(recorded)}`,
    `  replayed  ${shown(replayed)}`,
    ...(site ? [`  called at ${site}`] : []),
  ].join('\n')
}

export function isWorldMetric(type: EventType, data: unknown): boolean {
  return type === 'metric' && (data as { world?: number }).world !== undefined
}

function sideOf(type: EventType, data: unknown): Divergence['side'] {
  return type === 'receipt' || type === 'world.saved' || isWorldMetric(type, data) ? 'world' : 'agent'
}
