import { AntelogError } from '../events/errors.ts'
import { suggest } from '../events/names.ts'

const MOST_LISTED = 12

/** An error that names the nearest of `candidates`, or where none is near, lists them. */
export function noSuch(kind: string, name: string, candidates: Iterable<string>): AntelogError {
  const known = [...candidates]
  const listed = `${known.slice(0, MOST_LISTED).join(', ')}${known.length > MOST_LISTED ? ', …' : ''}`
  // One number is no misspelling of another.
  const hint =
    (Number.isNaN(Number(name)) && suggest(name, known)) ||
    ` There ${known.length > 0 ? `are: ${listed}` : 'is none'}.`
  return new AntelogError('not-found', `there is no ${kind} ${JSON.stringify(name)} here.${hint}`)
}
