// Each line of the log is one event, of the line's own type, whose revision is the line's position.
import { AntelogError } from '../../../events/errors.ts'
import { type Hash, sha256 } from '../../../events/hash.ts'
import { typeOfLine } from '../../../events/line.ts'
import { damageAt } from '../../damage.ts'
import { readPieces, writePieces } from './pieces.ts'
import type { Proposed, Stored, Streams } from './streams.ts'

/** Up to version 25.0 an append may hold 1 MiB: its data, its metadata, and two bytes for each letter of a type. */
const APPEND_BYTES = 1000 * 1000
const MOST_EVENTS_PER_READ = 1024
const LONGEST_TYPE_TAIL = 80
const NEWLINE = Buffer.from('\n')
const NOTHING = Buffer.alloc(0)

/** An event's metadata. None of it is hashed. */
interface BatchNotes {
  /** On the last event of a batch whose lines did not all fit, and left their events empty: its copy in pieces. */
  readonly overflow?: Hash
  /** The first event carries the first checkpoint, so that one append makes a whole ledger. */
  readonly checkpoint?: string
}

export class Log {
  private meanLineBytes = 256
  private lastOverflow: { hash: Hash; lines: Buffer[] } | undefined

  constructor(
    private readonly streams: Streams,
    readonly stream: string,
    private readonly overflowStream: (hash: Hash) => string,
  ) {}

  /** A repeat has the same ids and revision, so the server knows it and writes nothing twice. */
  async append(position: number, batch: Buffer, token: string, checkpoint?: string): Promise<boolean> {
    const events = linesOf(batch).map((data, index): Proposed => {
      const id = token.slice(0, -12) + (position + index).toString(16).padStart(12, '0')
      return { id, type: typeOfLine(data.subarray(-LONGEST_TYPE_TAIL).toString('latin1')), data }
    })
    let room = events.reduce((left, { type }) => left - 2 * type.length, APPEND_BYTES)
    if (room < 0) {
      const cause = `the batch at position ${position} has ${events.length} events, which is more than KurrentDB takes in one append`
      throw new AntelogError('over-limit', `${cause}. Keep this ledger in files or in PostgreSQL`)
    }
    const overflow = batch.length > room ? sha256(batch) : undefined
    if (overflow) {
      await writePieces(this.streams, this.overflowStream(overflow), batch)
      for (const [index, event] of events.entries()) {
        if (event.data.length <= room) room -= event.data.length
        else events[index] = { ...event, data: NOTHING }
      }
      events.push({ ...events.pop()!, metadata: { overflow } satisfies BatchNotes })
    }
    if (checkpoint) events[0] = { ...events[0]!, metadata: { checkpoint } satisfies BatchNotes }
    return (
      (await this.streams.append(this.stream, position === 0 ? undefined : position - 1, events)) !==
      undefined
    )
  }

  /** Whole lines from `position`, until there are `bytes` bytes or no more. */
  async read(position: number, bytes: number): Promise<Buffer> {
    const lines: Buffer[] = []
    let size = 0
    let firstEmpty: number | undefined
    while (size < bytes || firstEmpty !== undefined) {
      const wanted = size < bytes ? Math.ceil((bytes - size) / this.meanLineBytes) : MOST_EVENTS_PER_READ
      const maxCount = Math.min(wanted, MOST_EVENTS_PER_READ)
      const events = await this.readEvents(position + lines.length, maxCount)
      for (const { data, metadata } of events) {
        if (data.length === 0) firstEmpty ??= lines.length
        lines.push(data)
        size += data.length + 1
        if (firstEmpty === undefined || !metadata?.overflow) continue
        size += await this.fill(lines, firstEmpty, metadata.overflow, position)
        firstEmpty = undefined
        // The next batch may be as large, and is not wanted.
        if (size >= bytes) return joined(lines)
      }
      if (events.length < maxCount) break
      this.meanLineBytes = size / lines.length
      this.streams.onProgress()
    }
    return joined(lines)
  }

  async firstCheckpoint(): Promise<string | undefined> {
    return (await this.readEvents(0, 1))[0]?.metadata?.checkpoint
  }

  /** The server hides deleted and truncated events without a word, so each revision is checked. */
  private async readEvents(position: number, maxCount: number): Promise<Stored<BatchNotes>[]> {
    const events = await this.streams.read<BatchNotes>(this.stream, {
      fromRevision: BigInt(position),
      maxCount,
    })
    if (!events) throw damageAt(0, `the stream ${this.stream} was deleted`)
    // A read that lies wholly among hidden events may come back empty, as one at the end does.
    if (events.length === 0 && position === 0) throw damageAt(0, `the stream ${this.stream} was truncated`)
    const gap = events.findIndex(({ revision }, index) => revision !== position + index)
    if (gap < 0) return events
    const cause = `the stream ${this.stream} was truncated, and goes on at revision ${events[gap]!.revision}`
    throw damageAt(position + gap, cause)
  }

  /** Gives the empty lines, from `first` to the end of their batch, their bytes. Returns how many those are. */
  private async fill(lines: Buffer[], first: number, hash: Hash, position: number): Promise<number> {
    if (this.lastOverflow?.hash !== hash) {
      const batch = await readPieces(this.streams, this.overflowStream(hash))
      if (!batch)
        throw damageAt(
          position + first,
          `the stream ${this.overflowStream(hash)}, which holds this line, was deleted or truncated`,
        )
      this.lastOverflow = { hash, lines: linesOf(batch) }
    }
    let added = 0
    for (let index = first; index < lines.length; index++) {
      if (lines[index]!.length > 0) continue
      lines[index] = this.lastOverflow.lines.at(index - lines.length) ?? NOTHING
      added += lines[index]!.length
    }
    return added
  }
}

function joined(lines: readonly Buffer[]): Buffer {
  return Buffer.concat(lines.flatMap((line) => [line, NEWLINE]))
}

function linesOf(batch: Buffer): Buffer[] {
  const lines: Buffer[] = []
  for (let start = 0, end = batch.indexOf(10); end >= 0; start = end + 1, end = batch.indexOf(10, start))
    lines.push(batch.subarray(start, end))
  return lines
}
