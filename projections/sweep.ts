import { isAscii } from 'node:buffer'
import { envelopeOf, markerOf, typeOfLine } from '../events/line.ts'
import type { EventType } from '../events/types.ts'
import type { Span } from '../ledger/chain.ts'
import { readWholeLines } from '../ledger/chunks.ts'
import { type StoredLine, spansFrom } from '../ledger/lines.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import type { Store } from '../ledger/store.ts'

/** A line whose data is not yet parsed. */
export interface SweptLine extends StoredLine {
  readonly stream: string
  readonly rev: number
  readonly type: EventType
}

/** Reading on across so small a gap costs less than a new read. */
const LARGEST_GAP_BYTES = 8 * 1024
const PIECE_BYTES = 32 * 1024

/** The lines of several streams, each from its given rev, in the log's order. No byte is read twice. */
export function* sweep(reader: LedgerReader, from: ReadonlyMap<string, number>): Generator<SweptLine> {
  for (const [, firstPosition, offset, endOffset] of stretchesOf(reader, from)) {
    let [stream, rev, firstWanted, marker, ending] = ['', 0, 0, '\n', '\n']
    let type: EventType = 'seal'
    let position = firstPosition
    for (const text of textsOf(reader.store, offset, endOffset, () => position)) {
      for (let start = 0; start < text.length; position++) {
        const end = text.indexOf('\n', start)
        const line = text.slice(start, end)
        // Most lines end as the one before did, and one comparison then gives both stream and type.
        if (text.slice(end - ending.length, end) === ending) rev++
        else {
          type = typeOfLine(line)
          const typeStart = end - 2 - type.length
          if (text.slice(typeStart - marker.length, typeStart) === marker) rev++
          else {
            ;({ stream, rev } = envelopeOf(line))
            marker = markerOf(stream)
            firstWanted = from.get(stream) ?? Number.POSITIVE_INFINITY
          }
          ending = text.slice(typeStart - marker.length, end)
        }
        if (rev >= firstWanted) yield { stream, rev, type, position, line }
        start = end + 1
      }
    }
  }
}

/** The lines of `streams` from a position of the log on. */
export function* sweepFrom(reader: LedgerReader, streams: Iterable<string>, first = 0): Generator<SweptLine> {
  const from = new Map<string, number>()
  for (const stream of streams) {
    const { position, spans } = reader.head(stream)
    if (position >= first) from.set(stream, spans.findLast((span) => span[1] <= first)?.[0] ?? 0)
  }
  for (const line of sweep(reader, from)) if (line.position >= first) yield line
}

/**
 * Small pieces stay in the processor's cache, and a line that is kept holds on to little else.
 * `position` gives that of the next line, which the caller counts anyway.
 */
function* textsOf(store: Store, from: number, endOffset: number, position: () => number): Generator<string> {
  for (let offset = from; ;) {
    const bytes = readWholeLines(store, { position: position(), offset }, endOffset)
    if (!bytes) return
    offset += bytes.length
    for (let start = 0; start < bytes.length;) {
      const piece = bytes.subarray(
        start,
        bytes.indexOf('\n', Math.min(start + PIECE_BYTES, bytes.length - 1)) + 1,
      )
      yield piece.toString(isAscii(piece) ? 'latin1' : 'utf8')
      start += piece.length
    }
  }
}

function stretchesOf(reader: LedgerReader, from: ReadonlyMap<string, number>): Span[] {
  const spans = [...from].flatMap(([stream, rev]) => spansFrom(reader.head(stream).spans, rev))
  const stretches: Span[] = []
  for (const span of spans.sort((a, b) => a[2] - b[2])) {
    const last = stretches.at(-1)
    if (last && span[2] <= last[3] + LARGEST_GAP_BYTES) last[3] = Math.max(last[3], span[3])
    else stretches.push([...span])
  }
  return stretches
}
