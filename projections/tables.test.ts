import { expect, test } from 'vitest'
import { recordTrial } from '../testing/studies.ts'

test("a table's rows follow its labels from left to right, each in the plan's order", async () => {
  const tableBy = (...by) => JSON.stringify({ by, columns: { x: 'x' } })
  const { results } = await recordTrial(
    'run.metric({ x: 1 })',
    `arms: ['z', 'a'], conditions: ['wet', 'dry'],
     tables: { A: ${tableBy('arm', 'condition')}, B: ${tableBy('condition', 'arm')} }`,
  )
  expect(
    results.tables.map(({ by, rows }) =>
      rows.map(({ labels }) => by.map((label) => labels[label]).join(' ')),
    ),
  ).toEqual([
    ['z wet', 'z dry', 'a wet', 'a dry'],
    ['wet z', 'wet a', 'dry z', 'dry a'],
  ])
})
