// What the studies' tests share when they recount a study from its raw events.

import { mean, sum } from '../experiments/shared/maths.ts'
import type { RawEvent } from './events.ts'

export function ofType(events: readonly RawEvent[], type: string): RawEvent[] {
  return events.filter((event) => event.type === type)
}

export function dataOf(events: readonly RawEvent[], type: string): RawEvent['data'][] {
  return ofType(events, type).map(({ data }) => data)
}

/** Each value once, compared by its JSON. */
export function distinct<Value>(values: readonly Value[]): Value[] {
  return [...new Set(values.map((value) => JSON.stringify(value)))].map((text) => JSON.parse(text))
}

/** Of the interval of a mean. A test takes `quantile` from a table of Student's t, and not from the product. */
export function lowerBound(values: readonly number[], quantile: number): number {
  const middle = mean(values)
  const variance = sum(values.map((value) => (value - middle) ** 2)) / (values.length - 1)
  return middle - quantile * Math.sqrt(variance / values.length)
}
