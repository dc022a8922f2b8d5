// What each method of a reading takes.
import { isDraftable } from 'immer'
import {
  type Check,
  checkArguments,
  expecting,
  maybeNumber,
  maybeSignal,
  maybeText,
  maybeTexts,
  optional,
  options,
  query,
  type Signature,
  text,
  textOrNumber,
} from '../events/arguments.ts'

const log = { streams: maybeText, types: maybeTexts, from: maybeNumber }

/** The arguments of each method, in order. `reading` checks that a value is one. */
export function signaturesOf(reading: Check): Record<string, Signature> {
  return {
    refresh: {},
    asOf: { moment: textOrNumber },
    list: {},
    plan: { study: text },
    plannedRuns: { study: text },
    results: { study: text },
    run: { name: text },
    event: { name: text },
    events: { query: query(log) },
    follow: {
      query: query({
        ...log,
        signal: maybeSignal,
      }),
    },
    metricNames: { runs: maybeText },
    metrics: {
      runs: maybeText,
      query: query({
        values: maybeTexts,
        by: maybeTexts,
        where: maybeText,
        contrast: query({ label: text, first: text, second: text }),
        over: maybeTexts,
        table: maybeText,
      }),
    },
    series: {
      runs: text,
      metric: text,
      query: query({ where: maybeText, from: maybeNumber, to: maybeNumber, buckets: maybeNumber }),
    },
    budgets: { runs: maybeText, query: query({ by: maybeTexts, where: maybeText, match: maybeTexts }) },
    exposure: { studyOrWorld: maybeText },
    lineage: { candidateOrRuns: text },
    descendants: { candidate: text },
    commonAncestors: { first: text, second: text },
    incumbents: { eventOrRuns: text },
    rejections: { runs: maybeText },
    rollbacks: { runs: maybeText },
    identical: { candidateOrRuns: maybeText },
    lineCost: { candidate: text },
    diff: { a: text, b: text, other: optional(reading) },
    diffLedger: { other: reading },
    project: {
      projection: options({
        name: text,
        version: optional(textOrNumber),
        streams: maybeText,
        types: maybeTexts,
        initial: expecting('a plain object, an array, a Map or a Set', isDraftable),
        reduce: expecting('a function', (value) => typeof value === 'function'),
      }),
    },
    export: { rows: text, file: text, runs: maybeText },
  }
}

/** Makes each of the methods named check its arguments first. */
export function guardMethods(methods: object, signatures: Record<string, Signature>): void {
  for (const [name, signature] of Object.entries(signatures)) {
    const method: (...given: unknown[]) => unknown = Reflect.get(methods, name)
    Reflect.set(methods, name, function (this: unknown, ...given: unknown[]): unknown {
      checkArguments(name, signature, given)
      return method.apply(this, given)
    })
  }
}
