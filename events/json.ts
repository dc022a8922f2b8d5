// Answers as JSON. Unlike an event's data they keep their keys' order, and may be of any size.
import { decodeValue } from './decode.ts'
import { encodeValue } from './encode.ts'
import { isMarked } from './marks.ts'

/** Values that JSON cannot hold, such as NaN, are tagged as they are in the log. */
export function toJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, tagged, indent)
}

export function fromJson(text: string): unknown {
  return decodeValue(text)
}

function tagged(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const given = this[key]
  const isSpecialNumber = typeof given === 'number' && (!Number.isFinite(given) || Object.is(given, -0))
  if (isSpecialNumber || typeof given === 'bigint' || isMarked(given) || ArrayBuffer.isView(given))
    return JSON.parse(encodeValue(given))
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
  const entries: [string, unknown][] = value instanceof Map ? [...value] : Object.entries(value)
  return Object.fromEntries(entries.map(([name, field]) => [name.startsWith('$') ? `$${name}` : name, field]))
}
