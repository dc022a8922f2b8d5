import { AntelogError } from '../../events/errors.ts'
import { countPages } from '../protocol.ts'

export interface Page<Item> {
  readonly items: readonly Item[]
  readonly total: number
  readonly pages: number
}

/** Arguments come from a URL, and so are text. */
export function parseIndex(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text)
  throw new AntelogError(
    'bad-input',
    `expected a whole number from 0, got ${JSON.stringify(text.slice(0, 40))}`,
  )
}

export function pageOf<Item>(all: readonly Item[], page: string, size: number): Page<Item> {
  const start = parseIndex(page) * size
  return { items: all.slice(start, start + size), total: all.length, pages: countPages(all.length, size) }
}

/** Keeps the last result of `compute`, for as long as its key and the `version` stay the same. */
export function keepingLast<Result>(
  version: (key: string) => number,
  compute: (key: string) => Result,
): (key: string) => Result {
  let last: { key: string; version: number; result: Result } | undefined
  return (key) => {
    if (last?.key !== key || last.version !== version(key))
      last = { key, version: version(key), result: compute(key) }
    return last.result
  }
}
