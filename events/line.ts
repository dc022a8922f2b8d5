import { isCanonical } from './canonical.ts'
import { hasTags, untag, type ValueSources } from './decode.ts'
import { AntelogError, messageOf } from './errors.ts'
import type { Hash } from './hash.ts'
import { kindOfStream } from './names.ts'
import { type EventType, type Fact, FORMAT, lookUpType } from './types.ts'
import { preview, validate } from './validate.ts'

export interface Envelope {
  readonly prev: Hash
  readonly rev: number
  readonly stream: string
}

export type Event<Type extends EventType = EventType> = Envelope & Fact<Type>

const DATA_START = '{"data":'
const PREV_START = ',"prev":"'

/** `data` is canonical text, and `quotedStream` is the stream's name as a JSON string. */
export function formatLine(
  data: string,
  prev: Hash,
  rev: number,
  quotedStream: string,
  type: string,
): string {
  return `{"data":${data},"prev":"${prev}","rev":${rev},"stream":${quotedStream},"type":"${type}"}`
}

/** Reads a line that is known to be well formed. */
export function parseLine(line: string, sources?: ValueSources): Event {
  const event = JSON.parse(line)
  if (hasTags(line)) event.data = untag(event.data, sources)
  return event
}

/** The canonical text of a well-formed line's data. A string cannot hold a bare quote, so the last match is right. */
export function dataTextOf(line: string): string {
  return line.slice(DATA_START.length, line.lastIndexOf(PREV_START))
}

export function typeOfLine(line: string): EventType {
  return line.slice(line.lastIndexOf('"', line.length - 3) + 1, -2) as EventType
}

/** Checks that this version knows the type, and that it belongs in the stream. Throws with the cause. */
export function checkType(stream: string, type: string): EventType {
  const known = lookUpType(type)
  if (!known) throw unknown(`its type is ${preview(type)}`)
  if (known.kind === kindOfStream(stream)) return known.type
  throw new AntelogError('damaged', `a ${type} event does not belong in the stream ${preview(stream)}`)
}

/** Checks that an event's data is canonical and is what its type holds. Throws with the cause. */
export function checkData(type: EventType, text: string, sources?: ValueSources): unknown {
  let data: unknown
  try {
    data = JSON.parse(text)
    if (!isCanonical(text, data))
      throw new Error('it is not in canonical form (RFC 8785), or is nested too deep')
    if (hasTags(text)) data = untag(data, sources)
  } catch (error) {
    throw new AntelogError('damaged', `its data cannot be read: ${messageOf(error)}`)
  }
  const format = type === 'ledger.created' && (data as { format?: unknown } | null)?.format
  if (typeof format === 'number' && format !== FORMAT) throw unknown(`the ledger is in format ${format}`)
  const checked = validate(lookUpType(type)!.codec, data)
  if (checked._tag === 'Right') return data
  const { field, cause } = checked.left
  throw new AntelogError('damaged', `${type} has a wrong ${field || 'data'}: ${cause}`, { field })
}

function unknown(fact: string): AntelogError {
  return new AntelogError(
    'unknown-format',
    `${fact}, which this version of Antelog does not know. Upgrade Antelog`,
  )
}
