// The ledger as it was: a chain cut back to a position, which every query reads as it would the whole.
import { AntelogError } from '../events/errors.ts'
import { hashLine } from '../events/hash.ts'
import { LEDGER_STREAM, parseEventName, studyStream } from '../events/names.ts'
import type { Span, StreamHead } from '../ledger/chain.ts'
import { findCheckpoint } from '../ledger/handed.ts'
import { readLines } from '../ledger/lines.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import type { Cursor } from '../ledger/store.ts'
import { CachedReader } from './cache/reader.ts'
import { findEvent } from './find.ts'
import { sweep } from './sweep.ts'

/** A position, an event's name, or the text of a checkpoint. The line that it names is the last one seen. */
export type Moment = number | string

export function readerAsOf(reader: LedgerReader, moment: Moment): CachedReader {
  const { store, chain } = reader
  const { end } = lineAt(reader, positionOf(reader, moment))
  const streams = new Map<string, StreamHead>()
  const straddling = new Map<string, number>()
  for (const [stream, head] of chain.streams) {
    if (head.position < end.position) streams.set(stream, { ...head, spans: cutSpans(head.spans, end) })
    else if (head.spans[0]![1] < end.position) {
      const spans = cutSpans(head.spans, end)
      streams.set(stream, { ...head, spans, status: undefined })
      straddling.set(stream, spans.at(-1)![0])
    }
  }
  const freezes = new Map([...chain.freezes].filter(([, id]) => streams.has(studyStream(id))))
  const past = new CachedReader(store, { ...chain, cursor: end, streams, freezes }, true)
  for (const { stream, rev, position, type, line } of sweep(past, straddling))
    Object.assign(streams.get(stream)!, { length: rev + 1, position, type, hash: hashLine(line) })
  return past
}

/** The writer's word for when the line at each position was written: the last `clock` before it. */
export function clockOf(reader: LedgerReader): (position: number) => string | undefined {
  const { spans } = reader.head(LEDGER_STREAM)
  const read = new Map<Span, { position: number; time: string }[]>()
  return (wanted) => {
    for (let index = spans.findLastIndex((span) => span[1] <= wanted); index >= 0; index--) {
      const span = spans[index]!
      const clocks = read.getOrInsertComputed(span, () => [...clocksIn(reader, span)])
      const clock = clocks.findLast(({ position }) => position <= wanted)
      if (clock) return clock.time
    }
    return undefined
  }
}

function* clocksIn(
  { store }: LedgerReader,
  [, first, offset, endOffset]: Span,
): Generator<{ position: number; time: string }> {
  for (const { position, line } of readLines(store, { position: first, offset }, endOffset)) {
    if (line.endsWith('"type":"clock"}')) yield { position, time: JSON.parse(line).data.time }
  }
}

function cutSpans(spans: readonly Span[], end: Cursor): Span[] {
  return spans
    .filter((span) => span[1] < end.position)
    .map(([rev, position, offset, endOffset]) => [rev, position, offset, Math.min(endOffset, end.offset)])
}

function positionOf(reader: LedgerReader, moment: Moment): number {
  if (typeof moment === 'number') return moment
  if (/^\d+$/.test(moment)) return Number(moment)
  if (parseEventName(moment)) return reader.event(findEvent(reader, moment)).position
  if (!moment.includes('antelog/')) {
    const expected = "expected a position, an event's name or a checkpoint"
    throw new AntelogError('bad-input', `as of ${JSON.stringify(moment.slice(0, 80))}: ${expected}`)
  }
  const { origin, size, root } = findCheckpoint(moment)
  if (origin !== reader.chain.origin)
    throw new AntelogError('bad-input', `the checkpoint is of ${origin}, and this is ${reader.chain.origin}`)
  const { type, data } = JSON.parse(lineAt(reader, size).line)
  if (type === 'seal' && data.root === root) return size
  throw new AntelogError('damaged', `position ${size}: this line is not the seal in the given checkpoint`, {
    position: size,
  })
}

function lineAt({ store, chain }: LedgerReader, wanted: number): { line: string; end: Cursor } {
  let from: Cursor = { position: 0, offset: 0 }
  for (const { spans } of chain.streams.values()) {
    const span = spans.findLast(([, position]) => position <= wanted)
    if (span && span[1] > from.position) from = { position: span[1], offset: span[2] }
  }
  let { offset } = from
  const isInLog = Number.isInteger(wanted) && wanted >= 0 && wanted < chain.cursor.position
  for (const { position, line } of isInLog ? readLines(store, from, chain.cursor.offset) : []) {
    offset += Buffer.byteLength(line) + 1
    if (position === wanted) return { line, end: { position: position + 1, offset } }
  }
  throw new AntelogError(
    'not-found',
    `there is no position ${wanted}: the log ends at ${chain.cursor.position - 1}`,
  )
}
