import { type Hash, sha256 } from '../events/hash.ts'

const node = Buffer.alloc(65, 1)

/** An interior node's hash (RFC 6962, section 2.1). */
export function hashChildren(left: Hash, right: Hash): Hash {
  node.write(left, 1, 'hex')
  node.write(right, 33, 'hex')
  return sha256(node)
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
