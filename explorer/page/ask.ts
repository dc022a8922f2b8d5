// Asks the server, or in a report, looks the answer up.
import { AntelogError, reviveError } from '../../events/errors.ts'
import { keyOf, TOKEN_HEADER } from '../protocol.ts'
import type { LiveQueries } from '../server.ts'
import { lookUp, report } from './report-file.ts'
import { parseTagged } from './values.ts'

export type QueryName = keyof LiveQueries
export type Answer<Name extends QueryName> = Awaited<ReturnType<LiveQueries[Name]>>
export type Args = readonly (string | number)[]

export async function askText(name: QueryName, args: Args = []): Promise<string> {
  if (!report) return request(`/api/${keyOf(name, args)}`)
  return name === 'status' ? report.status : lookUp(report, keyOf(name, args))
}

/** The token leaves the address at once, so that a view's URL can be shared without it. */
export function takeToken(): string | null {
  const given = new URLSearchParams(location.search).get('token')
  if (given) {
    sessionStorage.setItem(TOKEN_HEADER, given)
    history.replaceState(null, '', location.pathname + location.hash)
  }
  return sessionStorage.getItem(TOKEN_HEADER)
}

export async function postReview(
  path: string,
  query: Record<string, string>,
  body: BodyInit,
): Promise<Answer<'review'>> {
  const headers = { [TOKEN_HEADER]: takeToken() ?? '' }
  const text = await request(`/review/${path}?${new URLSearchParams(query)}`, {
    method: 'POST',
    headers,
    body,
  })
  return parseTagged(text) as Answer<'review'>
}

async function request(path: string, options?: RequestInit): Promise<string> {
  const response = await fetch(path, options).catch(() => {
    throw new AntelogError('closed', 'the server does not answer. Start "antelog ui" again')
  })
  if (response.ok) return response.text()
  throw reviveError(await response.json())
}
