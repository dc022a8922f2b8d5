// How the studies refuse what a user gives them.
import { AntelogError } from 'antelog'

export function badInput(message: string): AntelogError {
  return new AntelogError('bad-input', message)
}

export function refusal(field: string, expected: string, value: unknown): AntelogError {
  return new AntelogError('bad-input', `${field}: expected ${expected}, got ${JSON.stringify(value)}`, {
    field,
  })
}

export function oneOf<const Choice>(field: string, choices: readonly Choice[], value: unknown): Choice {
  if (choices.includes(value as Choice)) return value as Choice
  throw refusal(field, `one of ${choices.join(', ')}`, value)
}

export function checkWholeNumber(field: string, value: number, least: number, most = Infinity): void {
  if (Number.isInteger(value) && value >= least && value <= most) return
  const bounds = most === Infinity ? `of ${least} or more` : `from ${least} to ${most}`
  throw refusal(field, `a whole number ${bounds}`, value)
}
