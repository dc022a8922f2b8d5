// Inclusion and consistency proofs (RFC 6962, sections 2.1.1 and 2.1.2). Each holds O(log n) hashes.
// Sizes may pass 2^32, so there is no bit arithmetic here.
import { hashChildren } from '#primitives'
import type { Hash } from '../events/hash.ts'

/** The hash of the perfect subtree of `width` leaves from `start`, which is a multiple of `width`. */
export type Subtrees = (start: number, width: number) => Hash

/** A tree as a checkpoint names it. */
export interface TreeHead {
  readonly size: number
  readonly root: Hash
}

interface Sibling {
  readonly start: number
  readonly end: number
  readonly isLeft: boolean
}

export function proveInclusion(subtrees: Subtrees, index: number, size: number): Hash[] {
  return siblingsOfLeaf(index, size).map(({ start, end }) => hashRange(subtrees, start, end))
}

export function checkInclusion(
  { size, root }: TreeHead,
  index: number,
  leaf: Hash,
  path: readonly Hash[],
): boolean {
  if (!isCount(index) || !isCount(size) || index >= size) return false
  const siblings = siblingsOfLeaf(index, size)
  return (
    siblings.length === path.length && [leaf, ...path].every(isWhole) && climb(leaf, siblings, path) === root
  )
}

/** The root of the leaves before `index`: they are just what lies to the left of its path. */
export function rootBefore(index: number, size: number, path: readonly Hash[]): Hash | undefined {
  const [nearest, ...others] = leftOf(siblingsOfLeaf(index, size), path)
  return nearest && climbLeft(nearest, others)
}

/** That the tree of `size` leaves begins with the tree of `oldSize`, which is at least 1. */
export function proveConsistency(subtrees: Subtrees, oldSize: number, size: number): Hash[] {
  const { start, siblings } = descend(oldSize - 1, size, (_start, end) => end === oldSize)
  const ranges = start === 0 ? siblings : [{ start, end: oldSize }, ...siblings]
  return ranges.map((range) => hashRange(subtrees, range.start, range.end))
}

export function checkConsistency(older: TreeHead, newer: TreeHead, proof: readonly Hash[]): boolean {
  if (!isCount(older.size) || !isCount(newer.size) || older.size === 0 || older.size > newer.size)
    return false
  const { start, siblings } = descend(older.size - 1, newer.size, (_start, end) => end === older.size)
  // Where the older tree is a subtree of the newer, the proof leaves out its root.
  const [shared, ...path] = start === 0 ? [older.root, ...proof] : proof
  if (shared === undefined || path.length !== siblings.length || !proof.every(isWhole)) return false
  return (
    climbLeft(shared, leftOf(siblings, path)) === older.root && climb(shared, siblings, path) === newer.root
  )
}

/** The hash of a node of the tree, which at the right edge need not be perfect. */
function hashRange(subtrees: Subtrees, start: number, end: number): Hash {
  const width = largestPowerOfTwo(end - start)
  const left = subtrees(start, width)
  return start + width === end ? left : hashChildren(left, hashRange(subtrees, start + width, end))
}

function siblingsOfLeaf(index: number, size: number): Sibling[] {
  return descend(index, size, (start, end) => end - start === 1).siblings
}

/** Goes from the root towards a leaf. Gives where it stopped, and the siblings passed, from the bottom up. */
function descend(
  index: number,
  size: number,
  stopsAt: (start: number, end: number) => boolean,
): { start: number; siblings: Sibling[] } {
  const siblings: Sibling[] = []
  let [start, end] = [0, size]
  while (!stopsAt(start, end)) {
    const middle = start + largestPowerOfTwo(end - start - 1)
    if (index < middle) {
      siblings.push({ start: middle, end, isLeft: false })
      end = middle
    } else {
      siblings.push({ start, end: middle, isLeft: true })
      start = middle
    }
  }
  return { start, siblings: siblings.reverse() }
}

function climb(from: Hash, siblings: readonly Sibling[], path: readonly Hash[]): Hash {
  return path.reduce(
    (node, sibling, at) => (siblings[at]!.isLeft ? hashChildren(sibling, node) : hashChildren(node, sibling)),
    from,
  )
}

function leftOf(siblings: readonly Sibling[], path: readonly Hash[]): Hash[] {
  return path.filter((_hash, at) => siblings[at]?.isLeft)
}

function climbLeft(from: Hash, lefts: readonly Hash[]): Hash {
  return lefts.reduce((node, left) => hashChildren(left, node), from)
}

/** Up to and including `count`. */
function largestPowerOfTwo(count: number): number {
  let power = 1
  while (2 * power <= count) power *= 2
  return power
}

function isCount(value: number): boolean {
  return Number.isSafeInteger(value) && value >= 0
}

function isWhole(hash: Hash): boolean {
  return hash.length === 64
}
