import { expect, test } from 'vitest'
import { createRandom } from '../seeds/random.ts'
import { isCanonical } from './canonical.ts'
import { encodeValue } from './encode.ts'
import { findShortest } from './shortest.ts'

const ROUNDS = 20 * Number(process.env.FUZZ_RUNS ?? 1000)

function neighbour(x: number, steps: number): number {
  const bits = new BigInt64Array(Float64Array.of(x).buffer)
  bits[0] += BigInt(steps)
  return new Float64Array(bits.buffer)[0]
}

/** Floats of every size and length, and those around the places where digits or gaps change. */
function* numbers(): Generator<number> {
  for (let steps = -3; steps <= 3; steps++) {
    for (let power = -30; power < 60; power++) yield neighbour(2 ** power, steps)
    for (let power = -9; power < 23; power++)
      for (const lead of [1, 5, 9.999999995]) yield neighbour(Number(`${lead}e${power}`), steps)
  }
  const random = createRandom(1)
  for (let round = 0; round < ROUNDS; round++) {
    const x = random.uniform(-1, 1) * 10 ** (random.int(26) - 8)
    yield* [
      x,
      Math.fround(x),
      neighbour(Number(x.toPrecision(1 + random.int(16))), random.int(3) - 1),
      random.int(2 ** 53) / 2 ** random.int(70),
    ]
  }
}

test("numbers are written as the engine writes them, and only the engine's spelling is read", () => {
  const wrong: string[] = []
  for (const x of numbers()) {
    if (encodeValue(x) !== `${x}` || !isCanonical(`${x}`)) wrong.push(`${x}`)
    const nudged = `${x}`.replace(/\d$/, (digit) => `${(Number(digit) + 1) % 10}`)
    for (const text of [nudged, x.toPrecision(16), x.toPrecision(17), x.toPrecision(18), x.toFixed(9)]) {
      if (isCanonical(text) !== (`${Number(text)}` === text)) wrong.push(text)
    }
  }
  expect(wrong).toEqual([])
})

test('the engine is seldom needed for ordinary floats', () => {
  const random = createRandom(2)
  expect(
    Array.from({ length: 1000 }, () => findShortest(random.next())).filter(Boolean).length,
  ).toBeGreaterThan(995)
})

test.each([
  '-0',
  '-',
  '01',
  '1.',
  '.5',
  '0.0',
  '0.0000001',
  '1e5',
  '1E+21',
  '1e21',
  '1.2.3',
  '100000000000000000000000',
  'Infinity',
])('%s is refused', (text) => {
  expect(isCanonical(text)).toBe(false)
})
