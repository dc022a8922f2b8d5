import { isUtf8 } from 'node:buffer'
import { holdsAt } from '../events/bytes.ts'
import { DataChecker } from '../events/check-data.ts'
import { checkType } from '../events/check-type.ts'
import type { ValueSources } from '../events/decode.ts'
import { AntelogError, reportError } from '../events/errors.ts'
import { type Hash, hashLineAt, isHash } from '../events/hash.ts'
import { formatBytes, LIMITS } from '../events/limits.ts'
import { DATA_START, formatEnding, PREV_START, REV_START } from '../events/line.ts'
import type { EventType } from '../events/types.ts'
import type { Batch, Piece } from './batch.ts'
import { type Chunk, SEAL_END } from './chunks.ts'
import { emptyRange, extendRange } from './merkle.ts'
import type { Seal } from './note.ts'

const ENDING = /^,"stream":(".{1,4000}"),"type":"([\w.-]{1,64})"\}\n$/s
const MOST_REV_DIGITS = 15

/** How a line ends: with its stream and its type. `next` is what ended the line after it last time. */
interface Ending {
  readonly text: string
  readonly stream: string
  readonly type: EventType
  readonly isRun: boolean
  next?: Ending
}

/**
 * Hashes a chunk's lines and checks their form, knowing nothing of the log before it, so that chunks can be
 * scanned on several threads. Only a `deep` scan reads the data of runs. It ends with the first batch at fault.
 */
export function scanChunk(chunk: Chunk, deep: boolean): Batch[] {
  const { bytes } = chunk
  const scanner = new LineScanner(bytes, deep)
  const { text } = scanner
  const batches: Batch[] = []
  let batch: Batch | undefined
  for (let start = 0, position = chunk.position; start < text.length; position++) {
    const end = text.indexOf('\n', start)
    if (end < 0) break
    if (!batch) {
      batch = { pieces: [], leaves: emptyRange(position), blobs: [] }
      batches.push(batch)
    }
    const hash = hashLineAt(bytes, start, end)
    const isSeal = holdsAt(bytes, end - 7, '"seal"}') && text.endsWith(SEAL_END, end + 1)
    // After a fault only the seal matters: it tells a torn batch from one that was sealed as it is.
    if (!batch.fault || isSeal) {
      try {
        scanner.take(batch, position, start, end, hash)
      } catch (error) {
        const { code, message } = reportError(error, 'damaged')
        batch.fault ??= { position, code, cause: message }
      }
    }
    if (!isSeal) extendRange(batch.leaves, hash)
    else if (batch.fault) break
    else batch = undefined
    start = end + 1
  }
  return batches
}

class LineScanner {
  /** One character for each byte, so that its indexes are byte offsets. */
  readonly text: string
  private readonly isUtf8: boolean
  private readonly data: DataChecker
  private readonly endings = new Map<string, Ending>()
  private ending: Ending | undefined
  private readonly blobs: Hash[] = []
  private readonly sources: ValueSources = { onBlob: (hash) => this.blobs.push(hash) }

  constructor(
    private readonly bytes: Buffer,
    private readonly deep: boolean,
  ) {
    this.text = bytes.toString('latin1')
    this.isUtf8 = isUtf8(bytes)
    this.data = new DataChecker(bytes, this.text)
  }

  /** Reads the envelope from the line's end, so that the data before it need not be read at all. */
  take(batch: Batch, position: number, start: number, end: number, hash: Hash): void {
    const { text, bytes } = this
    if (end - start > LIMITS.eventBytes)
      throw damaged(`the line is longer than ${formatBytes(LIMITS.eventBytes)}`)
    if (!this.isUtf8 && !isUtf8(bytes.subarray(start, end))) throw damaged('the line is not valid UTF-8')
    const { stream, type, isRun, text: endingText } = this.endingOf(start, end + 1)
    const revEnd = end + 1 - endingText.length
    let revStart = revEnd
    let rev = 0
    for (let unit = 1; bytes[revStart - 1]! >= 48 && bytes[revStart - 1]! <= 57; unit *= 10)
      rev += unit * (bytes[--revStart]! - 48)
    const digits = revEnd - revStart
    const prevStart = revStart - REV_START.length - 64
    const dataEnd = prevStart - PREV_START.length
    const isEnvelope =
      (digits === 1 || (digits > 1 && digits <= MOST_REV_DIGITS && bytes[revStart] !== 48)) &&
      dataEnd > start + DATA_START.length &&
      holdsAt(bytes, start, DATA_START) &&
      holdsAt(bytes, dataEnd, PREV_START) &&
      holdsAt(bytes, prevStart + 64, REV_START)
    const prev = text.slice(prevStart, prevStart + 64)
    const last: Piece | undefined = batch.pieces.at(-1)
    const follows = isRun && last?.stream === stream && last.rev + last.count === rev && last.hash === prev
    if (!isEnvelope || (!follows && !isHash(prev))) throw damaged('the line is not an event')

    if (type === 'seal') batch.seal = this.data.read(type, start + DATA_START.length, dataEnd) as Seal
    else if (this.deep || !isRun) this.data.check(type, start + DATA_START.length, dataEnd, this.sources)
    if (this.blobs.length > 0)
      for (const blob of this.blobs.splice(0)) batch.blobs.push({ position, hash: blob })
    if (batch.fault) return

    if (!follows) {
      batch.pieces.push({
        stream,
        rev,
        prev,
        count: 1,
        hash,
        type,
        position,
        start,
        end: end + 1,
        isOfOneType: true,
      })
      return
    }
    if (last.type !== type) last.isOfOneType = false
    last.count++
    last.hash = hash
    last.type = type
    last.end = end + 1
  }

  private endingOf(start: number, end: number): Ending {
    const { text } = this
    let ending = this.ending?.next
    if (!ending || text.slice(end - ending.text.length, end) !== ending.text) {
      const found = text.slice(Math.max(start, text.lastIndexOf(',"stream":"', end)), end)
      ending = this.endings.get(found) ?? this.readEnding(found)
      if (this.ending) this.ending.next = ending
    }
    this.ending = ending
    return ending
  }

  private readEnding(text: string): Ending {
    const decoded = Buffer.from(text, 'latin1').toString()
    const [, quoted, name] = ENDING.exec(decoded) ?? []
    if (!quoted)
      throw damaged(text.endsWith('\r\n') ? 'its line end was changed to CR LF' : 'the line is not an event')
    const stream: string = JSON.parse(quoted)
    if (!stream.isWellFormed() || formatEnding(stream, name!) !== decoded)
      throw damaged("its stream's name is not in canonical form")
    const ending = {
      text,
      stream,
      type: checkType(stream, name!),
      isRun: stream.startsWith('run/'),
      next: undefined,
    }
    this.endings.set(text, ending)
    return ending
  }
}

function damaged(cause: string): AntelogError {
  return new AntelogError('damaged', cause)
}
