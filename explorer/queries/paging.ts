import { AntelogError } from '../../events/errors.ts'
import { shorten } from '../../events/text.ts'
import { countPages, parseIndex } from '../protocol.ts'

export interface Page<Item> {
  readonly items: readonly Item[]
  readonly total: number
  readonly pages: number
}

export function requireIndex(text: string): number {
  const index = parseIndex(text)
  if (index !== undefined) return index
  throw new AntelogError(
    'bad-input',
    `expected a whole number from 0, got ${JSON.stringify(shorten(text, 40))}`,
  )
}

export function pageOf<Item>(all: readonly Item[], page: string, size: number): Page<Item> {
  const start = requireIndex(page) * size
  return { items: all.slice(start, start + size), total: all.length, pages: countPages(all.length, size) }
}
