import { type Hash, sha256 } from '../events/hash.ts'

const node = Buffer.alloc(65, 1)
const DIGITS = Uint8Array.from({ length: 128 }, (_, code) => Number.parseInt(String.fromCharCode(code), 16))

/** An interior node's hash (RFC 6962, section 2.1). */
export function hashChildren(left: Hash, right: Hash): Hash {
  // A loop is twice as fast as `Buffer.write` for so few bytes.
  for (let at = 0; at < 32; at++) {
    node[1 + at] = byteAt(left, 2 * at)
    node[33 + at] = byteAt(right, 2 * at)
  }
  return sha256(node)
}

function byteAt(hex: Hash, at: number): number {
  return (DIGITS[hex.charCodeAt(at)]! << 4) | DIGITS[hex.charCodeAt(at + 1)]!
}

/**
 * Consecutive leaves of the tree, held as the fewest perfect subtrees that cover them: O(log n) hashes.
 * Ranges that were hashed apart can be joined, which lets several threads build one tree.
 */
export interface LeafRange {
  /** The position after its last leaf. */
  end: number
  readonly hashes: Hash[]
  /** How many leaves lie under each hash. */
  readonly widths: number[]
}

export function emptyRange(start = 0): LeafRange {
  return { end: start, hashes: [], widths: [] }
}

/** Adds a leaf, or a perfect subtree of `width` leaves. One hash for each leaf, on average. */
export function extendRange(range: LeafRange, hash: Hash, width = 1): void {
  const { hashes, widths } = range
  range.end += width
  let top = hash
  let topWidth = width
  while (widths.length > 0 && widths[widths.length - 1] === topWidth && range.end % (2 * topWidth) === 0) {
    top = hashChildren(hashes.pop()!, top)
    topWidth += widths.pop()!
  }
  hashes.push(top)
  widths.push(topWidth)
}

/** A new range: `first`, and then `second`, which starts where `first` ends. */
export function joinRanges(first: LeafRange, second: LeafRange): LeafRange {
  const joined = { end: first.end, hashes: first.hashes.slice(), widths: first.widths.slice() }
  for (let at = 0; at < second.hashes.length; at++) extendRange(joined, second.hashes[at]!, second.widths[at])
  return joined
}

/** The root of a range that starts at leaf 0. */
export function rootOf({ hashes }: LeafRange): Hash {
  return hashes.length === 0 ? sha256('') : hashes.reduceRight((right, left) => hashChildren(left, right))
}
