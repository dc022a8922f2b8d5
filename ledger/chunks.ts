import { LIMITS } from '../events/limits.ts'
import type { Piece } from './batch.ts'
import type { Cursor, Store } from './store.ts'

/** How every seal's line ends. Canonical JSON can hold these bytes nowhere else. */
export const SEAL_END = ',"stream":"ledger","type":"seal"}\n'

/** Room for one full batch. The text of two would lie outside V8's heap, and linger there. */
const CHUNK_BYTES = 1200 * 1024
const NEWLINE = 10

export interface Chunk extends Cursor {
  readonly bytes: Buffer
}

/** The log from `from`, in chunks of whole batches. It stops before whatever no seal follows. */
export function* readChunks(store: Store, from: Cursor, end?: Cursor): Generator<Chunk> {
  for (let cursor = from; !end || isBefore(cursor, end);) {
    const bytes = readUpTo(store, cursor, CHUNK_BYTES, SEAL_END)
    if (!bytes) return
    const next = after(cursor, bytes)
    yield { ...cursor, bytes }
    cursor = next
  }
}

/** The sealed lines from `from` to the byte `endOffset`, in chunks of whole lines. */
export function* readLineChunks(store: Store, from: Cursor, endOffset: number): Generator<Chunk> {
  for (let cursor = from; cursor.offset < endOffset;) {
    const bytes = readWholeLines(store, cursor, endOffset)
    if (!bytes) return
    const next = after(cursor, bytes)
    yield { ...cursor, bytes }
    cursor = next
  }
}

/** The next such chunk, for a reader that counts its lines anyway. */
export function readWholeLines(store: Store, from: Cursor, endOffset: number): Buffer | undefined {
  const wanted = endOffset - from.offset
  return wanted > 0
    ? readUpTo(store, from, Math.min(wanted, CHUNK_BYTES), '\n')?.subarray(0, wanted)
    : undefined
}

/** The lines of a piece of the chunk, without the last newline. */
export function textOfPiece({ bytes }: Chunk, { start, end }: Piece): string {
  return bytes.toString('utf8', start, end - 1)
}

export function isBefore(cursor: Cursor, end: Cursor): boolean {
  return cursor.offset < end.offset && cursor.position < end.position
}

/** Reads about `size` bytes, and cuts them after the last `ending`. Reads more where there is none. */
function readUpTo(store: Store, from: Cursor, size: number, ending: string): Buffer | undefined {
  for (let asked = size; ; asked = Math.min(4 * asked, LIMITS.batchBytes)) {
    const bytes = store.read(from, asked)
    const at = bytes.length === 0 ? -1 : bytes.lastIndexOf(ending)
    if (at >= 0) return bytes.subarray(0, at + ending.length)
    if (bytes.length < asked || asked >= LIMITS.batchBytes) return undefined
  }
}

function after({ position, offset }: Cursor, bytes: Buffer): Cursor {
  return { position: position + countLines(bytes), offset: offset + bytes.length }
}

export function countLines(bytes: Buffer): number {
  let lines = 0
  for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) lines++
  return lines
}
