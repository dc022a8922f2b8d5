import { mean, median, sum, variance } from '../statistics.ts'
import type { Aggregate, Arithmetic, Comparison } from './syntax.ts'

/** A number, a truth value, or null for missing and unknown. */
export type Value = number | boolean | null

export function calculate(operator: Arithmetic, left: Value, right: Value): Value {
  if (left === null || right === null) return null
  const [a, b] = [Number(left), Number(right)]
  return { '+': a + b, '-': a - b, '*': a * b, '/': a / b }[operator]
}

/** NaN is unknown, not false, so that neither `not` nor `!=` can turn it into a pass. */
export function compare(operator: Comparison, left: Value, right: Value): boolean | null {
  const [a, b] = [Number(left ?? Number.NaN), Number(right ?? Number.NaN)]
  if (Number.isNaN(a) || Number.isNaN(b)) return null
  return { '<': a < b, '<=': a <= b, '>': a > b, '>=': a >= b, '==': a === b, '!=': a !== b }[operator]
}

/** Three-valued: unknown only where the unknown tests could change the answer. */
export function atLeast(needed: number, tests: readonly Value[]): boolean | null {
  const held = tests.filter((test) => test === true).length
  const unknown = tests.filter((test) => test === null).length
  if (held >= needed) return true
  return held + unknown >= needed ? null : false
}

export function summarize(
  name: Exclude<Aggregate, 'lower' | 'upper'>,
  values: readonly Value[],
  amount: number,
): Value {
  if (name === 'all') return atLeast(values.length, values)
  if (name === 'any') return atLeast(1, values)
  if (name === 'atLeast') return atLeast(amount, values)
  if (values.includes(null)) return null
  const numbers = values.map(Number)
  if (name === 'mean') return mean(numbers)
  if (name === 'median') return median(numbers)
  if (name === 'sd') return Math.sqrt(variance(numbers))
  if (name === 'min') return numbers.reduce((least, number) => Math.min(least, number))
  if (name === 'max') return numbers.reduce((most, number) => Math.max(most, number))
  return sum(numbers)
}
