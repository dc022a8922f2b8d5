import { expect, test } from 'vitest'
import { hashLine } from '../events/hash.ts'
import { range } from '../seeds/namespaces.ts'
import { treeRoot } from '../testing/forge.ts'
import { emptyRange, extendRange, joinRanges, rootOf } from './merkle.ts'

test('ranges hashed apart join into the RFC 6962 tree, for every size and split up to 70', () => {
  const leaves = range(70).map((leaf) => hashLine(`${leaf}`))
  const rangeOf = (start, end) => {
    const made = emptyRange(start)
    for (const leaf of leaves.slice(start, end)) extendRange(made, leaf)
    return made
  }
  for (const size of range(70, 1)) {
    const root = treeRoot(leaves.slice(0, size).map((leaf) => Buffer.from(leaf, 'hex'))).toString('hex')
    for (const split of range(size + 1))
      expect(rootOf(joinRanges(rangeOf(0, split), rangeOf(split, size)))).toBe(root)
  }
})
