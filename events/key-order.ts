import { type Constant, constantOf } from './byte-writer.ts'

/** The keys of one kind of object in canonical order, each with the bytes that stand before its value. */
export interface KeyOrder {
  readonly given: readonly string[]
  readonly keys: readonly string[]
  readonly labels: readonly Constant[]
}

const MOST_FIRST_KEYS = 4096
const MOST_ORDERS_PER_KEY = 16
const MOST_CACHED_KEYS = 64

// A loop records objects of a few kinds millions of times, so their keys are sorted and quoted once.
const ordersByFirstKey = new Map<string, KeyOrder[]>()

/** Returns nothing where a key holds a lone surrogate. */
export function keyOrderOf(given: readonly string[]): KeyOrder | undefined {
  const known = ordersByFirstKey.get(given[0]!) ?? []
  for (const order of known) if (haveSameKeys(order.given, given)) return order
  if (!given.every((key) => key.isWellFormed())) return undefined

  // RFC 8785, section 3.2.3: by UTF-16 code units, which is how JavaScript compares strings.
  const keys = given.toSorted((a, b) => (escapeKey(a) < escapeKey(b) ? -1 : 1))
  const order = { given, keys, labels: keys.map((key) => constantOf(`${JSON.stringify(escapeKey(key))}:`)) }
  if (given.length <= MOST_CACHED_KEYS) {
    if (ordersByFirstKey.size >= MOST_FIRST_KEYS) ordersByFirstKey.clear()
    ordersByFirstKey.set(given[0]!, [order, ...known.slice(0, MOST_ORDERS_PER_KEY - 1)])
  }
  return order
}

function escapeKey(key: string): string {
  return key.startsWith('$') ? `$${key}` : key
}

function haveSameKeys(a: readonly string[], b: readonly string[]): boolean {
  if (a.length !== b.length) return false
  for (let index = 1; index < a.length; index++) if (a[index] !== b[index]) return false
  return true
}
