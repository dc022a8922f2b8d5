import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { checkConsistency, checkInclusion, proveConsistency, proveInclusion, rootBefore } from './proofs.ts'

const MOST_LEAVES = 100
const sha = (hex) => createHash('sha256').update(hex, 'hex').digest('hex')
const leaves = Array.from({ length: MOST_LEAVES }, (_, at) => sha(`00${at.toString(16).padStart(2, '0')}`))

// MTH, PATH and PROOF as RFC 6962 defines them, by recursion.
const split = (count) => 2 ** Math.ceil(Math.log2(count) - 1)
const roots = new Map()
function root(start, end) {
  const middle = start + split(end - start)
  const key = `${start}-${end}`
  if (!roots.has(key))
    roots.set(key, end - start === 1 ? leaves[start] : sha(`01${root(start, middle)}${root(middle, end)}`))
  return roots.get(key)
}
function path(index, start, end) {
  if (end - start === 1) return []
  const middle = start + split(end - start)
  return index < middle
    ? [...path(index, start, middle), root(middle, end)]
    : [...path(index, middle, end), root(start, middle)]
}
function subproof(old, start, end) {
  if (old === end) return start === 0 ? [] : [root(start, end)]
  const middle = start + split(end - start)
  return old <= middle
    ? [...subproof(old, start, middle), root(middle, end)]
    : [...subproof(old, middle, end), root(start, middle)]
}

const subtrees = (start, width) => root(start, start + width)
const head = (size) => ({ size, root: root(0, size) })

let flips = 0
/** Flips one bit, and another each time. */
function flip(hash) {
  const bytes = Buffer.from(hash, 'hex')
  bytes[(flips >> 3) % 32] ^= 1 << (flips++ % 8)
  return bytes.toString('hex')
}
const spoilt = (proof) => [
  ...proof.map((hash, at) => proof.with(at, flip(hash))),
  [...proof, leaves[0]],
  ...(proof.length > 0 ? [proof.slice(1), proof.slice(0, -1)] : []),
]

function* pairs() {
  for (let size = 1; size <= MOST_LEAVES; size++)
    for (let index = 0; index < size; index++) yield [index, size]
}

test("every inclusion proof of every tree is the RFC's, holds, and fails with a bit flipped", () => {
  for (const [index, size] of pairs()) {
    const [tree, leaf, proof] = [head(size), leaves[index], proveInclusion(subtrees, index, size)]
    expect(proof).toEqual(path(index, 0, size))
    expect(checkInclusion(tree, index, leaf, proof)).toBe(true)
    expect(rootBefore(index, size, proof)).toBe(index === 0 ? undefined : root(0, index))
    expect([
      ...spoilt(proof).map((wrong) => checkInclusion(tree, index, leaf, wrong)),
      checkInclusion(tree, index, flip(leaf), proof),
      checkInclusion({ size, root: flip(tree.root) }, index, leaf, proof),
      ...[-1, 0.5, 1].map((step) => checkInclusion(tree, index + step, leaf, proof)),
    ]).not.toContain(true)
  }
})

test("every consistency proof of every tree is the RFC's, holds, and fails with a bit flipped", () => {
  for (const [index, size] of pairs()) {
    const [older, newer, proof] = [head(index + 1), head(size), proveConsistency(subtrees, index + 1, size)]
    expect(proof).toEqual(subproof(index + 1, 0, size))
    expect(checkConsistency(older, newer, proof)).toBe(true)
    expect([
      ...spoilt(proof).map((wrong) => checkConsistency(older, newer, wrong)),
      checkConsistency({ ...older, root: flip(older.root) }, newer, proof),
      checkConsistency(older, { size, root: flip(newer.root) }, proof),
      checkConsistency({ ...older, size: older.size + 1 }, newer, proof),
    ]).not.toContain(true)
  }
})

test('a proof holds in a tree of more than 2^32 leaves', () => {
  const levels = [leaves[0]]
  while (levels.length < 42) levels.push(sha(`01${levels.at(-1)}${levels.at(-1)}`))
  const proof = proveInclusion((_start, width) => levels[Math.log2(width)], 2 ** 40 + 5, 2 ** 41)
  expect(checkInclusion({ size: 2 ** 41, root: levels[41] }, 2 ** 40 + 5, leaves[0], proof)).toBe(true)
})

const VECTORS = join(import.meta.dirname, '../../shared/vectors/merkle')

describe.skipIf(!existsSync(VECTORS))('the public vectors (needs ../shared/vectors/merkle)', () => {
  const hex = (base64) => Buffer.from(base64 ?? '', 'base64').toString('hex')
  const checks = {
    inclusion: (v, proof) =>
      checkInclusion({ size: v.treeSize, root: hex(v.root) }, v.leafIdx, hex(v.leafHash), proof),
    consistency: (v, proof) =>
      checkConsistency({ size: v.size1, root: hex(v.root1) }, { size: v.size2, root: hex(v.root2) }, proof),
  }

  test.each(['inclusion', 'consistency'])('%s', (kind) => {
    const names = readdirSync(join(VECTORS, kind), { recursive: true }).filter((name) =>
      name.endsWith('.json'),
    )
    expect(names.length).toBeGreaterThan(50)
    for (const name of names) {
      const vector = JSON.parse(readFileSync(join(VECTORS, kind, name), 'utf8'))
      expect(checks[kind](vector, (vector.proof ?? []).map(hex)), name).toBe(!vector.wantErr)
    }
  })
})
