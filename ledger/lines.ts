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
  const marker = `,"stream":${JSON.stringify(stream)},"type":"`
  for (const [firstRev, position, offset, endOffset] of spans.slice(
    Math.max(
      0,
      spans.findLastIndex(([rev]) => rev <= fromRev),
    ),
  )) {
    let rev = firstRev
    for (const stored of readLines(store, { position, offset }, endOffset)) {
      const typeStart = stored.line.lastIndexOf('"', stored.line.length - 3) + 1
      if (stored.line.endsWith(marker, typeStart) && rev++ >= fromRev) yield stored
    }
  }
}
