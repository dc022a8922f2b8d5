import { expect, test } from 'vitest'
import { cos, exp, log, pow, sin, tanh } from './maths.ts'
import { range } from './namespaces.ts'
import { createRandom } from './random.ts'

const mean = (numbers: number[]) => numbers.reduce((sum, number) => sum + number) / numbers.length

test('case 2: seeds that a float would merge give different streams', () => {
  const draws = [0, 9007199254740992n, 9007199254740993n, 2n ** 64n - 1n].map((seed) =>
    createRandom(seed).next(),
  )
  expect(new Set(draws).size).toBe(4)
})

test('a keyed stream depends on its keys, and not on earlier draws', () => {
  const [used, fresh] = [createRandom(1, 'world'), createRandom(1, 'world')]
  used.normal()
  expect(used.stream('rain', 7).next()).toBe(fresh.stream('rain').stream(7).next())
  const keys = [
    ['rain', 7],
    ['rain', 8],
    ['rain', '7'],
    ['rai', 'n', 7],
    [7, 'rain'],
    ['rain', 7.5],
    ['rain'],
  ]
  expect(new Set(keys.map((key) => fresh.stream(...key).next())).size).toBe(keys.length)
})

test('first draws of neighbouring streams are uniform and uncorrelated', () => {
  const root = createRandom(3)
  const draws = range(40_000).map((tick) => root.stream(tick >> 4, tick & 15).next())
  const bins = range(20).map((bin) => draws.filter((draw) => Math.floor(20 * draw) === bin).length)
  // The 99.9% point of chi-squared with 19 degrees of freedom.
  expect(mean(bins.map((count) => (count - 2000) ** 2 / 2000)) * 20).toBeLessThan(43.8)
  for (const lag of [1, 16]) {
    expect(
      Math.abs(12 * mean(draws.slice(lag).map((draw, at) => (draw - 0.5) * (draws[at] - 0.5)))),
    ).toBeLessThan(0.02)
  }
})

test('normal draws have the asked mean and deviation', () => {
  const random = createRandom(4)
  const draws = range(20_000).map(() => random.normal(3, 2))
  expect(mean(draws)).toBeCloseTo(3, 1)
  expect(Math.sqrt(mean(draws.map((draw) => (draw - 3) ** 2)))).toBeCloseTo(2, 1)
})

test('a shuffle reaches every order, and leaves its input alone', () => {
  const [random, items] = [createRandom(5), [1, 2, 3]]
  expect(new Set(range(200).map(() => random.shuffle(items).join())).size).toBe(6)
  expect(items).toEqual([1, 2, 3])
  expect(() => random.pick([])).toThrow('expected a count of 1 or more')
})

test('the portable maths agrees with the engine to rounding', () => {
  for (const x of [0.1, 1.7, 12.5]) {
    const pairs = [
      [exp(x), Math.exp(x)],
      [log(x), Math.log(x)],
      [sin(x), Math.sin(x)],
      [cos(x), Math.cos(x)],
      [tanh(x), Math.tanh(x)],
      [pow(x, 2.5), x ** 2.5],
    ]
    for (const [ours, engine] of pairs) expect(ours / engine).toBeCloseTo(1, 14)
  }
})
