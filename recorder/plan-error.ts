import { AntelogError } from '../events/errors.ts'

export function planError(field: string, cause: string): AntelogError {
  return new AntelogError('bad-plan', `in the plan, at ${field}: ${cause}`, { field })
}
