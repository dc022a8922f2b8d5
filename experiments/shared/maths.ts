// The arithmetic that the studies share. Every sum runs in index order, so that a replay gives the same bits.

export function sum(values: readonly number[]): number {
  let total = 0
  for (let index = 0; index < values.length; index++) total += values[index]!
  return total
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length
}

export function dot(left: readonly number[], right: readonly number[]): number {
  let total = 0
  for (let index = 0; index < left.length; index++) total += left[index]! * right[index]!
  return total
}

export function rootMeanSquare(values: readonly number[]): number {
  return Math.sqrt(dot(values, values) / values.length)
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value))
}

export function clampToUnit(value: number): number {
  return clamp(value, 0, 1)
}

/** Among the first `count` values. The first, where several tie. */
export function indexOfLargest(values: readonly number[], count = values.length): number {
  let largest = 0
  for (let index = 1; index < count; index++) if (values[index]! > values[largest]!) largest = index
  return largest
}

/** For least squares with two inputs: the products of each with itself, with the other, and with the target. */
export interface NormalEquations {
  readonly firstSquared: number
  readonly secondSquared: number
  readonly crossed: number
  readonly firstFit: number
  readonly secondFit: number
}

/** The coefficient of each input, by Cramer's rule. */
export function solveNormalEquations(equations: NormalEquations): [first: number, second: number] {
  const { firstSquared, secondSquared, crossed, firstFit, secondFit } = equations
  const determinant = firstSquared * secondSquared - crossed * crossed
  return [
    (firstFit * secondSquared - secondFit * crossed) / determinant,
    (secondFit * firstSquared - firstFit * crossed) / determinant,
  ]
}
