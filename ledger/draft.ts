import { type Attachments, encodeValue } from '../events/encode.ts'
import { AntelogError } from '../events/errors.ts'
import { type Hash, hashLineAt, NO_HASH } from '../events/hash.ts'
import { formatBytes, LIMITS } from '../events/limits.ts'
import { formatLine } from '../events/line.ts'
import { MARK } from '../events/marks.ts'
import type { EventType, Fact } from '../events/types.ts'
import type { Links } from './batch.ts'
import type { Chain } from './chain.ts'

/** Lines of one stream, encoded and hashed, but not yet in the log. Plain data, so that a worker can make it. */
export interface Draft extends Links {
  readonly bytes: Uint8Array
  readonly hashes: readonly Hash[]
  readonly blobs: ReadonlyMap<Hash, Uint8Array>
}

const FIRST_BUFFER_BYTES = 1024
const NEWLINE = 10

/** Chains and hashes one stream's events. A stream's hashes do not depend on the rest of the log. */
export class Drafter {
  /** The size of the draft so far, blobs included. */
  pendingBytes = 0
  private readonly quotedStream: string
  // Byte 0 is spare, so that every line has a byte before it for the leaf prefix.
  private buffer = Buffer.allocUnsafe(FIRST_BUFFER_BYTES)
  private end = 1
  private hashes: Hash[] = []
  private blobs = new Map<Hash, Uint8Array>()
  private firstPrev: Hash
  private lastType: EventType = 'seal'

  constructor(
    readonly stream: string,
    private rev: number,
    /** The hash of the last event. */
    public prev: Hash,
  ) {
    this.quotedStream = JSON.stringify(stream)
    this.firstPrev = prev
  }

  /** Goes on from the stream's end in `chain`. A new stream starts from `prev`. */
  static after(chain: Chain, stream: string, prev = NO_HASH): Drafter {
    const head = chain.streams.get(stream)
    return new Drafter(stream, head?.length ?? 0, head?.hash ?? prev)
  }

  /** `data` is canonical text. */
  append(type: EventType, data: string, attachments?: Attachments): void {
    const line = formatLine(data, this.prev, this.rev, this.quotedStream, type)
    const mostBytes = line.length * 3 > LIMITS.eventBytes ? measure(line) : line.length * 3
    if (this.end + mostBytes >= this.buffer.length) {
      const larger = Buffer.allocUnsafe(Math.max(2 * this.buffer.length, this.end + mostBytes + 1))
      this.buffer.copy(larger, 0, 0, this.end)
      this.buffer = larger
    }
    if (attachments?.size) this.attach(attachments)
    const length = this.buffer.write(line, this.end)
    this.prev = hashLineAt(this.buffer, this.end, this.end + length)
    this.buffer[this.end + length] = NEWLINE
    this.end += length + 1
    this.pendingBytes += length + 1
    this.hashes.push(this.prev)
    this.lastType = type
    this.rev++
  }

  record({ type, data }: Fact): this {
    const attachments: Attachments = new Map()
    this.append(type, encodeValue(data, attachments), attachments)
    return this
  }

  /** The events since the last call, of which there must be one. */
  take(): Draft {
    const { stream, hashes, blobs } = this
    const bytes = new Uint8Array(this.buffer.subarray(1, this.end))
    const links = { stream, rev: this.rev - hashes.length, prev: this.firstPrev, count: hashes.length }
    this.firstPrev = this.prev
    this.end = 1
    this.pendingBytes = 0
    this.hashes = []
    this.blobs = new Map()
    return { ...links, hash: this.prev, type: this.lastType, bytes, hashes, blobs }
  }

  private attach(attachments: Attachments): void {
    for (const [hash, value] of attachments) {
      if (value[MARK] !== 'blob' || this.blobs.has(hash)) continue
      const bytes = value.bytes()
      this.blobs.set(hash, bytes)
      this.pendingBytes += bytes.length
    }
  }
}

/** One event, as the next of its stream. */
export function draftEvent(chain: Chain, stream: string, fact: Fact, prev?: Hash): Draft {
  return Drafter.after(chain, stream, prev).record(fact).take()
}

function measure(line: string): number {
  const bytes = Buffer.byteLength(line)
  if (bytes <= LIMITS.eventBytes) return bytes
  throw new AntelogError(
    'over-limit',
    `the event is larger than ${formatBytes(LIMITS.eventBytes)}: record its bulk as a blob()`,
  )
}
