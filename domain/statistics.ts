import tQuantile from '@stdlib/stats-base-dists-t-quantile'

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

/** The two-sided t interval for the mean of independent numbers. It needs two of them. */
export function tInterval(numbers: readonly number[], level: number): Interval | undefined {
  const n = numbers.length
  if (n < 2) return undefined
  const centre = mean(numbers)
  const variance = sum(numbers.map((number) => (number - centre) * (number - centre))) / (n - 1)
  const margin = tQuantile((1 + level) / 2, n - 1) * Math.sqrt(variance / n)
  return { n, level, mean: centre, lower: centre - margin, upper: centre + margin }
}
