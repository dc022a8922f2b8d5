import { findMarker, markerOf } from '../events/line.ts'
import type { Span } from './chain.ts'
import { readLineChunks } from './chunks.ts'
import type { Cursor, Store } from './store.ts'

export interface StoredLine {
  readonly position: number
  /** Without its newline. */
  readonly line: string
}

/** The sealed lines from `from` to the byte `endOffset`. */
export function* readLines(store: Store, from: Cursor, endOffset: number): Generator<StoredLine> {
  for (const chunk of readLineChunks(store, from, endOffset)) {
    const text = chunk.bytes.toString()
    for (let start = 0, position = chunk.position; start < text.length; position++) {
      const end = text.indexOf('\n', start)
      yield { position, line: text.slice(start, end) }
      start = end + 1
    }
  }
}

/** One stream's lines from `fromRev` on, reading only its spans. */
export function* readStreamLines(
  store: Store,
  stream: string,
  spans: readonly Span[],
  fromRev = 0,
): Generator<StoredLine> {
  const marker = markerOf(stream)
  for (const [firstRev, position, offset, endOffset] of spansFrom(spans, fromRev)) {
    let rev = firstRev
    for (const stored of readLines(store, { position, offset }, endOffset)) {
      if (findMarker(stored.line, marker) >= 0 && rev++ >= fromRev) yield stored
    }
  }
}

/** The spans that hold a stream's events from `rev` on. */
export function spansFrom(spans: readonly Span[], rev: number): Span[] {
  return spans.slice(spans.findLastIndex(([first]) => first <= rev))
}
