// Tagged JSON, as the log and the server write it, read and shown in a browser. `decodeValue` needs Node.

import type { Cost } from '../../events/fields.ts'
import { formatCount } from '../../events/numbers.ts'
import { shorten } from '../../events/text.ts'

/** An array, a blob or a digest, which stays as it was stored. */
export class Stored {
  constructor(
    readonly tag: string,
    readonly body: unknown,
  ) {}

  /** Of a `uint8` array. */
  bytes(): Uint8Array {
    return Uint8Array.fromBase64((this.body as { data: string }).data)
  }

  toString(): string {
    if (this.tag !== '$array') return `${this.tag.slice(1)} ${String(this.body).slice(0, 12)}…`
    const { type, shape } = this.body as { type: string; shape: number[] }
    return `${type}[${shape.map(formatCount).join(' × ')}]`
  }
}

export function parseTagged(text: string): unknown {
  return text.includes('"$') ? JSON.parse(text, untag) : JSON.parse(text)
}

/** A value with every digit, on one line of about `most` characters at most. */
export function showValue(value: unknown, most = 400): string {
  if (value === undefined) return 'absent'
  if (Object.is(value, -0)) return '-0'
  if (typeof value === 'string') return JSON.stringify(shorten(value, most))
  if (typeof value !== 'object' || value === null || value instanceof Stored) return String(value)
  const isList = Array.isArray(value)
  const parts: string[] = []
  let room = most
  for (const [key, field] of Object.entries(value)) {
    parts.push(room <= 0 ? '…' : `${isList ? '' : `${key}: `}${showValue(field, room)}`)
    if (room <= 0) break
    room -= parts.at(-1)!.length + 2
  }
  return isList ? `[${parts.join(', ')}]` : `{${parts.join(', ')}}`
}

/** `24 actions, 54 probes`, or nothing. */
export function describeCost(cost: Cost): string {
  return Object.entries(cost)
    .map(([unit, count]) => `${formatCount(count)} ${unit}`)
    .join(', ')
}

function untag(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
  const entries = Object.entries(value)
  const [tag, body] = entries.find(([key]) => /^\$(?!\$)/.test(key)) ?? []
  if (tag === '$num') return Number(body)
  if (tag === '$int') return BigInt(body)
  if (tag) return new Stored(tag, body)
  return Object.fromEntries(entries.map(([key, field]) => [key.replace(/^\$/, ''), field]))
}
