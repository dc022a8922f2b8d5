import { ByteWriter, type Constant, constantOf } from '../events/byte-writer.ts'
import { type Attachments, encodeValue } from '../events/encode.ts'
import { AntelogError } from '../events/errors.ts'
import { type Hash, hashLineAt, NO_HASH } from '../events/hash.ts'
import { formatBytes, LIMITS } from '../events/limits.ts'
import { DATA_START, formatEnding, PREV_START, REV_START } from '../events/line.ts'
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

const BEFORE_DATA = constantOf(DATA_START)
const BEFORE_PREV = constantOf(PREV_START)
const BEFORE_REV = constantOf(REV_START)

/** Chains and hashes one stream's events. A stream's hashes do not depend on the rest of the log. */
export class Drafter {
  /** The size of the draft so far, blobs included. */
  pendingBytes = 0
  private readonly out = new ByteWriter()
  private readonly endings = new Map<EventType, Constant>()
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
    this.firstPrev = prev
    // One spare byte, so that every line has a byte before it for the leaf prefix.
    this.out.byte(0)
  }

  /** Goes on from the stream's end in `chain`. A new stream starts from `prev`. */
  static after(chain: Chain, stream: string, prev = NO_HASH): Drafter {
    const head = chain.streams.get(stream)
    return new Drafter(stream, head?.length ?? 0, head?.hash ?? prev)
  }

  /** `data` is canonical text. Where it throws, nothing is added. */
  append(type: EventType, data: Uint8Array, attachments?: Attachments): void {
    const { out } = this
    const start = out.end
    out.constant(BEFORE_DATA)
    out.bytes(data)
    out.constant(BEFORE_PREV)
    out.utf8(this.prev)
    out.constant(BEFORE_REV)
    out.number(this.rev)
    out.constant(this.endings.get(type) ?? this.addEnding(type))
    const { end } = out
    out.end = start
    if (end - start > LIMITS.eventBytes) {
      throw new AntelogError(
        'over-limit',
        `the event is larger than ${formatBytes(LIMITS.eventBytes)}: record its bulk as a blob()`,
      )
    }
    if (attachments?.size) this.attach(attachments)
    out.end = end
    this.prev = hashLineAt(out.buffer, start, end - 1)
    this.pendingBytes += end - start
    this.hashes.push(this.prev)
    this.lastType = type
    this.rev++
  }

  record({ type, data }: Fact): this {
    const attachments: Attachments = new Map()
    this.append(type, Buffer.from(encodeValue(data, attachments)), attachments)
    return this
  }

  /** The events since the last call, of which there must be one. */
  take(): Draft {
    const { stream, hashes, blobs, out, prev: hash, firstPrev: prev, lastType: type } = this
    const bytes = Buffer.from(out.buffer.subarray(1, out.end))
    this.firstPrev = hash
    this.pendingBytes = 0
    this.hashes = []
    this.blobs = new Map()
    out.truncate(0)
    out.byte(0)
    return {
      stream,
      rev: this.rev - hashes.length,
      prev,
      count: hashes.length,
      hash,
      type,
      bytes,
      hashes,
      blobs,
    }
  }

  private addEnding(type: EventType): Constant {
    const ending = constantOf(formatEnding(this.stream, type))
    this.endings.set(type, ending)
    return ending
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
