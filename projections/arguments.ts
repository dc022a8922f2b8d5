// What each method of a reading takes. From plain JavaScript, a wrong argument would give a wrong answer unseen.
import { isDraftable } from 'immer'
import { AntelogError } from '../events/errors.ts'
import { checkOptionNames } from '../events/options.ts'
import { preview } from '../events/validate.ts'

type Check = (value: unknown, place: string) => void
type Signature = Readonly<Record<string, Check>>

export function expecting(wanted: string, fits: (value: unknown) => boolean): Check {
  return (value, place) => {
    if (!fits(value))
      throw new AntelogError('bad-input', `${place}: expected ${wanted}, got ${preview(value)}`)
  }
}

function optional(check: Check): Check {
  return (value, place) => value === undefined || check(value, place)
}

function options(fields: Signature): Check {
  return (value, place) => {
    checkOptionNames(place, Object.keys(fields), value)
    for (const [name, check] of Object.entries(fields))
      check((value as Record<string, unknown>)[name], `${place}.${name}`)
  }
}

const isText = (value: unknown): boolean => typeof value === 'string'
const isNumber = (value: unknown): boolean => typeof value === 'number' && !Number.isNaN(value)

const text = expecting('text', isText)
const textOrNumber = expecting('text or a number', (value) => isText(value) || isNumber(value))
const [maybeText, maybeNumber] = [optional(text), optional(expecting('a number', isNumber))]
const maybeTexts = optional(
  expecting('a list of text', (value) => Array.isArray(value) && value.every(isText)),
)
const query = (fields: Signature): Check => optional(options(fields))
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
        signal: optional(expecting('an AbortSignal', (value) => value instanceof AbortSignal)),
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
    const checks = Object.entries(signature)
    const call = `${name}(${Object.keys(signature).join(', ')})`
    const absent = expecting('no more arguments', (value) => value === undefined)
    Reflect.set(methods, name, function (this: unknown, ...given: unknown[]): unknown {
      for (const [index, [argument, check]] of checks.entries()) check(given[index], `${call}: ${argument}`)
      for (const extra of given.slice(checks.length)) absent(extra, call)
      return method.apply(this, given)
    })
  }
}
