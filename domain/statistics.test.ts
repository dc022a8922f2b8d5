import { expect, test } from 'vitest'
import { criticalT, tInterval } from './statistics.ts'

test.each([
  [0.95, 1, 12.706205],
  [0.95, 2, 4.302653],
  [0.95, 7, 2.364624],
  [0.95, 11, 2.200985],
  [0.95, 23, 2.068658],
  [0.99, 10, 3.169273],
  [0.95, 100_000, 1.959988],
])('the critical t at %s with %s degrees of freedom is that of the tables', (level, freedom, t) => {
  expect(criticalT(level, freedom)).toBeCloseTo(t, 5)
})

test('one number gives no interval', () => {
  expect(tInterval([1], 0.95)).toBeUndefined()
})
