// Turning floats into text is most of the cost of writing and of checking an event. This finds the digits that
// `String(x)` gives, in exact arithmetic on pairs of doubles and with no allocation. Wherever rounding could
// matter it gives up, and the caller asks the engine.

/** The last result: `high * 1e8 + low` is 17 digits, trailing zeros too, to be divided by `10 ** scale`. */
export const decimal = { high: 0, low: 0, scale: 0 }

/** Every power of ten that a double holds exactly. */
export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`))

const SPLITTER = 2 ** 27 + 1
/** Far above the error of the sums below, which is under 2e-8. */
const MARGIN = 1e-6

const LEAST_EXPONENT = -20
/** Half the gap between neighbouring doubles, by binary exponent. */
const HALF_GAPS = Float64Array.from({ length: 70 }, (_, at) => Number(1n << BigInt(at)) / Number(1n << 73n))
const STEPS = Float64Array.of(100, 10, 1)
const INVERSE_STEPS = STEPS.map((step) => 1 / step)

const float = new Float64Array(1)
const words = new Uint32Array(float.buffer)

/** True, with `decimal` set, for nearly every `x` from 1e-6 up to 1e15. */
export function findShortest(x: number): boolean {
  if (!(x >= 1e-6 && x < 1e15)) return false
  float[0] = x
  const exponent = (words[1]! >>> 20) - 1023
  const isPowerOfTwo = words[0] === 0 && (words[1]! & 0xfffff) === 0
  // 1233 / 4096 is log10(2), so this is the scale that gives 17 digits, or one more.
  let scale = 16 - ((exponent * 1233) >> 12)
  if (scale > 22 || x * POWERS_OF_TEN[scale]! >= 1e17) scale--
  const power = POWERS_OF_TEN[scale]!
  const product = x * power
  let high = (product * 1e-8) | 0
  const exactLow = product - high * 1e8 + productError(x, power, product)

  // Any number within half the gap to the next double reads back as `x`. Below a power of two the gap is halved.
  const reach = HALF_GAPS[exponent - LEAST_EXPONENT]! * power
  const sureReach = (isPowerOfTwo ? reach / 2 : reach) - MARGIN

  // ECMAScript takes the fewest digits, and then the nearest: try 15, 16 and 17 of them.
  let low = 0
  for (let at = 0; ; at++) {
    const step = STEPS[at]!
    low = Math.floor(exactLow * INVERSE_STEPS[at]! + 0.5) * step
    const distance = Math.abs(low - exactLow)
    if (distance > reach + MARGIN && step > 1) continue
    if (distance < sureReach && distance < 0.5 * step - MARGIN) break
    return false
  }
  const carry = low < 0 ? -1 : low >= 1e8 ? 1 : 0
  high += carry
  if (high < 1e8 || high >= 1e9) return false
  decimal.high = high | 0
  decimal.low = (low - carry * 1e8) | 0
  decimal.scale = scale
  return true
}

/** The double nearest to `(high * 1e8 + low) / 10 ** scale`, or very rarely its neighbour. */
export function nearestDouble(high: number, low: number, scale: number): number {
  const power = POWERS_OF_TEN[scale]!
  const guess = (high * 1e8 + low) / power
  const product = guess * power
  return guess + (high * 1e8 - product + low - productError(guess, power, product)) / power
}

/** What rounding took from `product`, which is `a * b` (Dekker, 1971). */
function productError(a: number, b: number, product: number): number {
  const aHigh = a * SPLITTER - (a * SPLITTER - a)
  const bHigh = b * SPLITTER - (b * SPLITTER - b)
  const aLow = a - aHigh
  const bLow = b - bHigh
  return aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow
}
