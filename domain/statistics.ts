import { cos, sin } from '../seeds/maths.ts'

export interface Interval {
  readonly n: number
  readonly level: number
  readonly mean: number
  readonly lower: number
  readonly upper: number
}

/** Summed in the given order, so that every machine gets the same bits. */
export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, -0)
}

export function mean(numbers: readonly number[]): number {
  return sum(numbers) / numbers.length
}

/** NaN where any of them is. */
export function median(numbers: readonly number[]): number {
  if (numbers.some(Number.isNaN)) return Number.NaN
  const sorted = Float64Array.from(numbers).sort()
  const middle = sorted.length >> 1
  return sorted.length % 2 === 1 ? sorted[middle]! : (sorted[middle - 1]! + sorted[middle]!) / 2
}

/** Of a sample, so NaN for one number. */
export function variance(numbers: readonly number[]): number {
  const centre = mean(numbers)
  return sum(numbers.map((number) => (number - centre) * (number - centre))) / (numbers.length - 1)
}

/** The two-sided t interval for the mean of independent numbers. It needs two of them. */
export function tInterval(numbers: readonly number[], level: number): Interval | undefined {
  const n = numbers.length
  if (n < 2) return undefined
  const centre = mean(numbers)
  const margin = criticalT(level, n - 1) * Math.sqrt(variance(numbers) / n)
  return { n, level, mean: centre, lower: centre - margin, upper: centre + margin }
}

/** The `t` for which Student's distribution holds `level` between `-t` and `t`, by bisection in portable arithmetic. */
export function criticalT(level: number, freedom: number): number {
  let [low, high] = [0, Math.PI / 2]
  for (let angle = high / 2; angle > low && angle < high; angle = (low + high) / 2) {
    if (massWithin(angle, freedom) < level) low = angle
    else high = angle
  }
  return (Math.sqrt(freedom) * sin(high)) / cos(high)
}

/** Abramowitz and Stegun 26.7.3 and 26.7.4, where `angle` is `atan(t / sqrt(freedom))`. */
function massWithin(angle: number, freedom: number): number {
  const cosine = cos(angle)
  const isOdd = freedom % 2 === 1
  let term = isOdd ? cosine : 1
  let series = 0
  for (let power = freedom % 2; power < freedom - 1; power += 2) {
    series += term
    term *= (cosine * cosine * (power + 1)) / (power + 2)
  }
  return isOdd ? (2 / Math.PI) * (angle + sin(angle) * series) : sin(angle) * series
}
