// Answers as JSON. Unlike an event's data they keep their keys' order, and may be of any size.
import { decodeValue } from './decode.ts'
import { encodeValue } from './encode.ts'
import { isMarked } from './marks.ts'

/** Values that JSON cannot hold, such as NaN, are tagged as they are in the log. */
export function toJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, isPlain(value) ? undefined : tagged, indent)
}

export function fromJson(text: string): unknown {
  return decodeValue(text)
}

/** Most answers need no tag, and are written several times faster without a replacer. */
function isPlain(value: unknown): boolean {
  if (typeof value === 'number') return !isSpecialNumber(value)
  if (typeof value !== 'object' || value === null) return typeof value !== 'bigint'
  if (Array.isArray(value)) return value.every(isPlain)
  if (Object.getPrototypeOf(value) !== Object.prototype || isMarked(value)) return false
  for (const key in value) if (key.startsWith('$') || !isPlain(value[key as keyof object])) return false
  return true
}

function isSpecialNumber(value: unknown): boolean {
  return typeof value === 'number' && (!Number.isFinite(value) || Object.is(value, -0))
}

function tagged(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const given = this[key]
  if (isSpecialNumber(given) || typeof given === 'bigint' || isMarked(given) || ArrayBuffer.isView(given))
    return JSON.parse(encodeValue(given))
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
  const entries: [string, unknown][] = value instanceof Map ? [...value] : Object.entries(value)
  return Object.fromEntries(entries.map(([name, field]) => [name.startsWith('$') ? `$${name}` : name, field]))
}
