import { isAscii, isUtf8 } from 'node:buffer'
import { AntelogError, reportError } from '../events/errors.ts'
import { type Hash, hashLineAt } from '../events/hash.ts'
import { formatBytes, LIMITS } from '../events/limits.ts'
import { checkData, checkType } from '../events/line.ts'
import type { Batch } from './batch.ts'
import { type Chunk, SEAL_END } from './chunks.ts'
import { emptyRange, extendRange } from './merkle.ts'
import type { Seal } from './note.ts'

const DATA_START = '{"data":'
const ENVELOPE =
  /,"prev":"([0-9a-f]{64})","rev":(0|[1-9]\d{0,14}),"stream":("(?:[^"\\\n]|\\.){1,4000}"),"type":"([\w.-]{1,64})"\}\n/y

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
    const isSeal = text.endsWith(SEAL_END, end + 1)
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
  private readonly isAscii: boolean
  private readonly streams = new Map<string, string>()

  constructor(
    private readonly bytes: Buffer,
    private readonly deep: boolean,
  ) {
    this.text = bytes.toString('latin1')
    this.isAscii = isAscii(bytes)
  }

  take(batch: Batch, position: number, start: number, end: number, hash: Hash): void {
    const { text } = this
    const dataEnd = text.lastIndexOf(',"prev":"', end)
    ENVELOPE.lastIndex = dataEnd
    const envelope = dataEnd > start && text.startsWith(DATA_START, start) ? ENVELOPE.exec(text) : null
    if (!envelope)
      throw damaged(text[end - 1] === '\r' ? 'its line end was changed to CR LF' : 'the line is not an event')
    if (end - start > LIMITS.eventBytes)
      throw damaged(`the line is longer than ${formatBytes(LIMITS.eventBytes)}`)

    const [prev, rev] = [envelope[1]!, Number(envelope[2])]
    const stream = this.streams.get(envelope[3]!) ?? this.readStream(envelope[3]!)
    const type = checkType(stream, envelope[4]!)
    const isRun = stream.startsWith('run/')
    if (this.deep || !isRun) {
      const onBlob = (blob: Hash): unknown => batch.blobs.push({ position, hash: blob })
      const data = checkData(type, this.decode(start + DATA_START.length, dataEnd), { onBlob })
      if (type === 'seal') batch.seal = data as Seal
    }
    if (batch.fault) return

    const last = batch.pieces.at(-1)
    if (isRun && last?.stream === stream && last.hash === prev && last.rev + last.count === rev) {
      last.count++
      last.hash = hash
      last.type = type
      last.end = end + 1
    } else batch.pieces.push({ stream, rev, prev, count: 1, hash, type, position, start, end: end + 1 })
  }

  private readStream(quotedBytes: string): string {
    const quoted = Buffer.from(quotedBytes, 'latin1')
    const stream: string = JSON.parse(quoted.toString())
    if (!stream.isWellFormed() || !quoted.equals(Buffer.from(JSON.stringify(stream)))) {
      throw damaged("its stream's name is not in canonical form")
    }
    this.streams.set(quotedBytes, stream)
    return stream
  }

  private decode(start: number, end: number): string {
    if (this.isAscii) return this.text.slice(start, end)
    const bytes = this.bytes.subarray(start, end)
    if (!isUtf8(bytes)) throw damaged('the line is not valid UTF-8')
    return bytes.toString()
  }
}

function damaged(cause: string): AntelogError {
  return new AntelogError('damaged', cause)
}
