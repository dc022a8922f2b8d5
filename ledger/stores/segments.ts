import { fstatSync, openSync, readdirSync, readSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { damageAt } from '../damage.ts'
import type { Cursor } from '../store.ts'
import { closeQuietly, isPresent } from './file-calls.ts'

export interface Segment {
  readonly name: string
  /** The bytes of the log before it. */
  readonly offset: number
  size: number
  readonly modifiedMs: number
}

/** A new segment is begun once the last has reached this size: below the 50 MB at which git hosts object. */
export const SEGMENT_BYTES = 32 * 1024 * 1024
export const SEGMENT_NAME = /^\d{12}\.jsonl$/

const NOTHING = Buffer.alloc(0)

export function segmentName(position: number): string {
  return `${String(position).padStart(12, '0')}.jsonl`
}

/** The segment that holds the line at `from`, which is the last one at the end of the log. */
export function segmentAt<Found extends Pick<Segment, 'name' | 'offset'>>(
  segments: readonly Found[],
  from: Cursor,
): Found | undefined {
  const segment = segments.findLast(({ offset }) => offset <= from.offset)
  if (segment?.offset !== from.offset || segment.name === segmentName(from.position)) return segment
  const cause = `the segment log/${segmentName(from.position)} is missing, and log/${segment.name} stands in its place`
  throw damageAt(from.position, cause)
}

/** Reads the files of `log/` as one sequence of bytes. */
export class Segments {
  private known: Segment[] = []
  private opened: { name: string; descriptor: number } | undefined

  /** No writer begins a new segment while the last is smaller than `fullBytes`. */
  constructor(
    readonly folder: string,
    private readonly fullBytes: number,
  ) {}

  /** Lists the folder again. */
  list(): readonly Segment[] {
    const names = isPresent(this.folder)
      ? readdirSync(this.folder).filter((name) => SEGMENT_NAME.test(name))
      : []
    let end = 0
    this.known = names.sort().map((name) => {
      const { size, mtimeMs } = statSync(join(this.folder, name))
      end += size
      return { name, offset: end - size, size, modifiedMs: mtimeMs }
    })
    return this.known
  }

  /** The last segment, as of the last `list` or `read`. */
  last(): Segment {
    return this.known.at(-1)!
  }

  read(from: Cursor, bytes: number): Buffer {
    this.catchUp(from)
    const segment = segmentAt(this.known, from)
    const length = segment ? Math.min(bytes, segment.offset + segment.size - from.offset) : 0
    if (!segment || length <= 0) return NOTHING
    const buffer = Buffer.allocUnsafeSlow(length)
    return buffer.subarray(
      0,
      readSync(this.descriptorOf(segment), buffer, 0, length, from.offset - segment.offset),
    )
  }

  close(): void {
    if (this.opened) closeQuietly(this.opened.descriptor)
    this.opened = undefined
  }

  /** A writer comes here before each batch, so where nothing is new it costs one system call. */
  private catchUp(from: Cursor): void {
    const last = this.known.at(-1)
    if (!last) return void this.list()
    if (from.offset < last.offset) return
    last.size = fstatSync(this.descriptorOf(last)).size
    const past = from.offset - last.offset - last.size
    if (
      past > 0 ||
      (past === 0 && last.size >= this.fullBytes && isPresent(`${this.folder}/${segmentName(from.position)}`))
    )
      this.list()
  }

  private descriptorOf({ name }: Segment): number {
    if (this.opened?.name !== name) {
      this.close()
      this.opened = { name, descriptor: openSync(join(this.folder, name), 'r') }
    }
    return this.opened.descriptor
  }
}
