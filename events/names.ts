import { closest, distance } from 'fastest-levenshtein'

export const LEDGER_STREAM = 'ledger'

/** An event's name: `<stream>@<rev>`. */
export type EventName = string

export function formatEventName(stream: string, rev: number): EventName {
  return `${stream}@${rev}`
}

/** A stream's name may itself hold `@`, so the last one counts. */
export function parseEventName(name: unknown): { stream: string; rev: number } | undefined {
  const match = typeof name === 'string' ? /^(.+)@(0|[1-9]\d{0,14})$/s.exec(name) : null
  return match ? { stream: match[1]!, rev: Number(match[2]) } : undefined
}

/** What stands before the first `/`: `ledger`, `study`, `run` or `host`. */
export function kindOfStream(stream: string): string {
  const slash = stream.indexOf('/')
  return slash < 0 ? stream : stream.slice(0, slash + 1)
}

export function studyStream(id: string): string {
  return `study/${id}`
}

export function studyIdOf(stream: string): string {
  return stream.slice('study/'.length)
}

/** The name of a version: `forage`, then `forage.2`, `forage.3`. */
export function versionName(name: string, version: number): string {
  return version === 1 ? name : `${name}.${version}`
}

/** The one of `known` that `wanted` may be a slip for. */
export function nearName(wanted: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined
  const nearest = closest(wanted.slice(0, 300), known)
  return distance(wanted.slice(0, 300), nearest) <= Math.max(2, wanted.length / 2) ? nearest : undefined
}

/** ` Did you mean "x"?` where one of `known` is near `wanted`, and otherwise nothing. */
export function suggest(wanted: string, known: readonly string[]): string {
  const near = nearName(wanted, known)
  return near === undefined ? '' : ` Did you mean ${JSON.stringify(near)}?`
}
