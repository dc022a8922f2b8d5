import { type Hash, hashLine } from '../../events/hash.ts'
import { findMarker, markerOf, typeOfLine } from '../../events/line.ts'
import type { Span } from '../chain.ts'
import { readLines, type StoredLine } from '../lines.ts'
import { hashChildren } from '../merkle.ts'
import type { Subtrees } from '../proofs.ts'
import type { LedgerReader } from '../reader.ts'
import { BLOCK_LINES, IndexFile, type MarkedType } from './index-file.ts'

interface Block {
  readonly lines: readonly string[]
  /** Its subtrees as far as they were asked for: the root at 1, and the children of n at 2n and 2n + 1. */
  readonly nodes: (Hash | undefined)[]
}

const KEPT_BLOCKS = 32
/** Neighbours share most of their paths, and all paths share the top of the tree and its right edge. */
const KEPT_NODES = 4096
const NEAR_LOOKS = 3
/** No line is shorter, since each holds a hash in hex. */
const SHORTEST_LINE_BYTES = 100

/** Random access to a log's lines and tree. What it gives is only as true as the cache: see `Prover`. */
export class IndexedLog {
  private readonly file: IndexFile
  private readonly blocks = new Map<number, Block>()
  /** By twice the middle of the lines that each covers, which no two share. */
  private readonly nodes = new Map<number, Hash>()
  private lines = 0

  constructor(
    private readonly reader: LedgerReader,
    afresh = false,
  ) {
    this.file = new IndexFile(reader.store, afresh)
  }

  /** Follows the reader's chain to its end. */
  catchUp(): void {
    const { position, offset } = this.reader.chain.cursor
    if (position === this.lines) return
    this.file.extend(position, offset)
    this.blocks.delete(blockOf(this.lines))
    this.lines = position
  }

  readonly subtrees: Subtrees = (start, width) => {
    const middle = 2 * start + width
    const kept = this.nodes.get(middle)
    if (kept) return kept
    const hash =
      width >= BLOCK_LINES
        ? this.file.node(start, width)
        : nodeOf(this.block(blockOf(start)), (BLOCK_LINES + (start % BLOCK_LINES)) / width)
    if (this.nodes.size >= KEPT_NODES) this.nodes.clear()
    this.nodes.set(middle, hash)
    return hash
  }

  line(position: number): StoredLine {
    return { position, line: this.block(blockOf(position)).lines[position % BLOCK_LINES]! }
  }

  /** The last event of a type before `position`. */
  lastBefore(type: MarkedType, position: number): StoredLine | undefined {
    const block = blockOf(position)
    const near = this.block(block).lines.slice(0, position % BLOCK_LINES)
    const at = near.findLastIndex((line) => typeOfLine(line) === type)
    const found = at >= 0 ? block * BLOCK_LINES + at : this.file.boundary(block)[type]
    if (found >= position) throw new Error('the index of the tree points forwards')
    return found === 0 ? undefined : this.line(found)
  }

  /** An event that the chain says is there, found by halving the span that holds it. */
  find(stream: string, rev: number): StoredLine {
    const head = this.reader.head(stream)
    const span = head.spans.findLast(([first]) => first <= rev)!
    const marker = markerOf(stream)
    let low = span[1] + rev - span[0]
    let high = Math.min(head.position, span[1] + Math.floor((span[3] - span[2]) / SHORTEST_LINE_BYTES))
    // A run's events mostly lie together, with a few seals among them, so the first looks are at the low end.
    for (let looks = 0; low <= high; looks++) {
      const middle = looks < NEAR_LOOKS ? low : Math.floor((low + high) / 2)
      const next = this.nextOfStream(marker, middle, high, span)
      if (next?.rev === rev) return this.line(next.position)
      if (next && next.rev < rev) low = next.position + rev - next.rev
      else high = middle - 1
    }
    throw new Error(`the index of the tree does not lead to ${stream}@${rev}`)
  }

  close(): void {
    this.file.close()
  }

  private nextOfStream(
    marker: string,
    from: number,
    to: number,
    [, , , endOffset]: Span,
  ): { position: number; rev: number } | undefined {
    for (let position = from; position <= to; position++) {
      const block = blockOf(position)
      if (!this.blocks.has(block) && this.file.boundary(block).offset >= endOffset) break
      const { line } = this.line(position)
      const revEnd = findMarker(line, marker)
      if (revEnd < 0) continue
      return { position, rev: Number(line.slice(line.lastIndexOf(':', revEnd) + 1, revEnd)) }
    }
    return undefined
  }

  private block(number: number): Block {
    const kept = this.blocks.get(number)
    if (kept) return kept
    const { store, chain } = this.reader
    const from = { position: number * BLOCK_LINES, offset: this.file.boundary(number).offset }
    const end = number < blockOf(this.lines) ? this.file.boundary(number + 1) : chain.cursor
    const lines: string[] = []
    for (const { line } of readLines(store, from, end.offset)) if (lines.push(line) === BLOCK_LINES) break
    if (this.blocks.size >= KEPT_BLOCKS) this.blocks.clear()
    const block = { lines, nodes: [] }
    this.blocks.set(number, block)
    return block
  }
}

function blockOf(position: number): number {
  return Math.floor(position / BLOCK_LINES)
}

function nodeOf(block: Block, at: number): Hash {
  block.nodes[at] ??=
    at >= BLOCK_LINES
      ? hashLine(block.lines[at - BLOCK_LINES]!)
      : hashChildren(nodeOf(block, 2 * at), nodeOf(block, 2 * at + 1))
  return block.nodes[at]
}
