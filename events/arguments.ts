// Checks of what a caller passes. From plain JavaScript, a wrong argument would give a wrong answer unseen.
import { AntelogError } from './errors.ts'
import { checkOptionNames } from './options.ts'
import { preview } from './validate.ts'

export type Check = (value: unknown, place: string) => void
export type Signature = Readonly<Record<string, Check>>

export function expecting(wanted: string, fits: (value: unknown) => boolean): Check {
  return (value, place) => {
    if (!fits(value))
      throw new AntelogError('bad-input', `${place}: expected ${wanted}, got ${preview(value)}`)
  }
}

export function optional(check: Check): Check {
  return (value, place) => value === undefined || check(value, place)
}

export function options(fields: Signature): Check {
  return (value, place) => {
    checkOptionNames(place, Object.keys(fields), value)
    for (const [name, check] of Object.entries(fields))
      check((value as Record<string, unknown>)[name], `${place}.${name}`)
  }
}

const isText = (value: unknown): boolean => typeof value === 'string'
const isNumber = (value: unknown): boolean => typeof value === 'number' && !Number.isNaN(value)

export const text = expecting('text', isText)
export const textOrNumber = expecting('text or a number', (value) => isText(value) || isNumber(value))
export const [maybeText, maybeNumber] = [optional(text), optional(expecting('a number', isNumber))]
export const maybeTexts = optional(
  expecting('a list of text', (value) => Array.isArray(value) && value.every(isText)),
)
export const query = (fields: Signature): Check => optional(options(fields))
export const maybeSignal = optional(expecting('an AbortSignal', (value) => value instanceof AbortSignal))

export function checkArguments(name: string, signature: Signature, given: readonly unknown[]): void {
  const checks = Object.entries(signature)
  const call = `${name}(${Object.keys(signature).join(', ')})`
  for (const [index, [argument, check]] of checks.entries()) check(given[index], `${call}: ${argument}`)
  for (const extra of given.slice(checks.length))
    expecting('no more arguments', (value) => value === undefined)(extra, call)
}
