// cache/tree.1 holds, for each block of 32 lines, where it ends and the nodes of the tree that it completes.
// A block's record has a place that follows from its number, and the same bytes whoever writes it, so any
// processes may extend the file at once with no lock.
import { randomUUID } from 'node:crypto'
import { closeSync, constants, fstatSync, mkdirSync, openSync, readSync, rmSync, writeSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { type Hash, hashLineAt } from '../../events/hash.ts'
import { readLineChunks, SEAL_END } from '../chunks.ts'
import { hashChildren } from '../merkle.ts'
import type { Store } from '../store.ts'

export const BLOCK_LINES = 32

/** The types whose latest position each record keeps, with how their lines end. */
const MARKED = { seal: SEAL_END, 'key.added': ',"stream":"ledger","type":"key.added"}\n' } as const
export type MarkedType = keyof typeof MARKED

/** How the log stands at the start of a block. A position of 0 means that there is no such event yet. */
export type Boundary = Record<MarkedType | 'offset', number>

const FIELDS = ['offset', 'seal', 'key.added'] as const
const FIELD_BYTES = 6
const BOUNDARY_BYTES = FIELDS.length * FIELD_BYTES
const HASH_BYTES = 32

export class IndexFile {
  /** How many blocks it is known to hold. */
  private blocks = 0
  private readonly descriptor: number
  private readonly scratch = Buffer.alloc(HASH_BYTES)

  /** With `afresh`, what the cache holds is thrown away. */
  constructor(
    private readonly store: Store,
    afresh: boolean,
  ) {
    this.descriptor = openCached(store.cacheFolder, afresh) ?? openPrivate()
  }

  boundary(block: number): Boundary {
    const boundary = { offset: 0, seal: 0, 'key.added': 0 }
    if (block === 0) return boundary
    this.read(recordAt(block - 1), BOUNDARY_BYTES)
    for (const [at, field] of FIELDS.entries())
      boundary[field] = this.scratch.readUIntLE(at * FIELD_BYTES, FIELD_BYTES)
    return boundary
  }

  /** The hash of the perfect subtree of `width` lines from `start`. It spans whole blocks. */
  node(start: number, width: number): Hash {
    const level = Math.round(Math.log2(width / BLOCK_LINES))
    this.read(recordAt((start + width) / BLOCK_LINES - 1) + BOUNDARY_BYTES + level * HASH_BYTES, HASH_BYTES)
    return this.scratch.toString('hex')
  }

  /** Takes in the whole blocks of a log of so many lines and bytes, reading only those that it lacks. */
  extend(lines: number, endOffset: number): void {
    const wanted = Math.floor(lines / BLOCK_LINES)
    if (this.blocks >= wanted) return
    this.blocks = blocksIn(fstatSync(this.descriptor).size)
    if (this.blocks >= wanted) return

    let position = this.blocks * BLOCK_LINES
    const boundary = this.boundary(this.blocks)
    const peaks = this.peaks(position)
    for (const chunk of readLineChunks(this.store, { position, offset: boundary.offset }, endOffset)) {
      const text = chunk.bytes.toString('latin1')
      const records: string[] = []
      for (let start = 0, end = 0; start < text.length; start = end) {
        end = text.indexOf('\n', start) + 1
        if (text.endsWith(MARKED.seal, end)) boundary.seal = position
        else if (text.endsWith(MARKED['key.added'], end)) boundary['key.added'] = position
        boundary.offset = chunk.offset + end
        const nodes = addLeaf(peaks, hashLineAt(chunk.bytes, start, end - 1), ++position)
        if (nodes) records.push(this.encode(boundary) + nodes)
      }
      writeSync(this.descriptor, records.join(''), recordAt(this.blocks), 'hex')
      this.blocks += records.length
    }
  }

  close(): void {
    closeSync(this.descriptor)
  }

  /** The fewest perfect subtrees that cover the first `lines`, from the left. */
  private peaks(lines: number): Hash[] {
    const peaks: Hash[] = []
    for (let end = lines, width = BLOCK_LINES; end > 0; width *= 2) {
      if (end % (2 * width) === 0) continue
      end -= width
      peaks.unshift(this.node(end, width))
    }
    return peaks
  }

  private encode(boundary: Boundary): string {
    for (const [at, field] of FIELDS.entries())
      this.scratch.writeUIntLE(boundary[field], at * FIELD_BYTES, FIELD_BYTES)
    return this.scratch.toString('hex', 0, BOUNDARY_BYTES)
  }

  private read(offset: number, bytes: number): void {
    if (readSync(this.descriptor, this.scratch, 0, bytes, offset) < bytes)
      throw new Error('the index of the tree is cut short')
  }
}

/** Makes the tree one of `size` leaves. Returns the nodes of a block or more that this completes, joined. */
function addLeaf(peaks: Hash[], leaf: Hash, size: number): string {
  let [top, completed] = [leaf, '']
  for (let width = 2; size % width === 0; width *= 2) {
    top = hashChildren(peaks.pop()!, top)
    if (width >= BLOCK_LINES) completed += top
  }
  peaks.push(top)
  return completed
}

/** The blocks before it have completed `block` nodes of one block, half as many of two, and so on. */
function recordAt(block: number): number {
  let nodes = 0
  for (let count = block; count > 0; count = Math.floor(count / 2)) nodes += count
  return block * BOUNDARY_BYTES + nodes * HASH_BYTES
}

function blocksIn(fileBytes: number): number {
  let blocks = Math.floor(fileBytes / (BOUNDARY_BYTES + 2 * HASH_BYTES))
  while (recordAt(blocks + 1) <= fileBytes) blocks++
  return blocks
}

/** Nothing where the cache cannot be written. A link is never followed: a stranger's ledger may hold one. */
function openCached(folder: string | undefined, afresh: boolean): number | undefined {
  if (folder === undefined) return undefined
  const path = join(folder, 'tree.1')
  try {
    mkdirSync(dirname(path), { recursive: true })
    if (afresh) rmSync(path, { force: true })
    return openSync(path, constants.O_RDWR | constants.O_CREAT | constants.O_NOFOLLOW)
  } catch {
    return undefined
  }
}

/** A file with no name, which goes when it is closed. */
function openPrivate(): number {
  const path = join(tmpdir(), `antelog-${randomUUID()}`)
  const descriptor = openSync(path, 'wx+', 0o600)
  rmSync(path)
  return descriptor
}
