import { envelopeOf, typeOfLine } from '../events/line.ts'
import type { EventType } from '../events/types.ts'
import type { Span } from '../ledger/chain.ts'
import { readLineChunks } from '../ledger/chunks.ts'
import type { StoredLine } from '../ledger/lines.ts'
import type { LedgerReader } from '../ledger/reader.ts'

/** A line whose data is not yet parsed. */
export interface SweptLine extends StoredLine {
  readonly stream: string
  readonly rev: number
  readonly type: EventType
}

/** Reading on across so small a gap costs less than a new read. */
const LARGEST_GAP_BYTES = 8 * 1024

/** The lines of several streams, each from its given rev, in the log's order. No byte is read twice. */
export function* sweep(reader: LedgerReader, from: ReadonlyMap<string, number>): Generator<SweptLine> {
  for (const [, firstPosition, offset, endOffset] of stretchesOf(reader, from)) {
    let [stream, rev, firstWanted, marker] = ['', 0, 0, '\n']
    for (const chunk of readLineChunks(reader.store, { position: firstPosition, offset }, endOffset)) {
      const text = chunk.bytes.toString()
      for (let start = 0, position = chunk.position; start < text.length; position++) {
        const end = text.indexOf('\n', start)
        const line = text.slice(start, end)
        const type = typeOfLine(line)
        if (text.endsWith(marker, end - 2 - type.length)) rev++
        else {
          ;({ stream, rev } = envelopeOf(line))
          marker = `,"stream":${JSON.stringify(stream)},"type":"`
          firstWanted = from.get(stream) ?? Number.POSITIVE_INFINITY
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

function stretchesOf(reader: LedgerReader, from: ReadonlyMap<string, number>): Span[] {
  const spans = [...from].flatMap(([stream, rev]) => {
    const { spans } = reader.head(stream)
    return spans.slice(spans.findLastIndex(([first]) => first <= rev))
  })
  const stretches: Span[] = []
  for (const span of spans.sort((a, b) => a[2] - b[2])) {
    const last = stretches.at(-1)
    if (last && span[2] <= last[3] + LARGEST_GAP_BYTES) last[3] = Math.max(last[3], span[3])
    else stretches.push([...span])
  }
  return stretches
}
