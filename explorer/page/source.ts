// Where answers come from: the server, or the packs in a report file.
import { AntelogError, reviveError } from '../../events/errors.ts'
import { keyOf, type ReportFile, TOKEN_HEADER } from '../protocol.ts'
import type { LiveQueries } from '../server.ts'
import { bytesOf, parseTagged } from './values.ts'

export type QueryName = keyof LiveQueries
export type Answer<Name extends QueryName> = Awaited<ReturnType<LiveQueries[Name]>>
export type Args = readonly (string | number)[]

const embedded = document.getElementById('report')?.textContent
const report: ReportFile | undefined = embedded ? JSON.parse(embedded) : undefined

export const IS_REPORT = report !== undefined

export async function askText(name: QueryName, args: Args = []): Promise<string> {
  if (!report) return request(`/api/${keyOf(name, args)}`)
  return name === 'status' ? report.status : lookUp(report, keyOf(name, args))
}

export async function ask<Name extends QueryName>(name: Name, ...args: Args): Promise<Answer<Name>> {
  return parseTagged(await askText(name, args)) as Answer<Name>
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

export function download(name: string, json: string): void {
  const href = URL.createObjectURL(new Blob([json], { type: 'application/json' }))
  Object.assign(document.createElement('a'), { href, download: name }).click()
  URL.revokeObjectURL(href)
}

async function request(path: string, options?: RequestInit): Promise<string> {
  const response = await fetch(path, options).catch(() => {
    throw new AntelogError('closed', 'the server does not answer. Start "antelog ui" again')
  })
  if (response.ok) return response.text()
  throw reviveError(await response.json())
}

let packOfKey: Promise<Map<string, number>> | undefined
const unpacked = new Map<number, Promise<Map<string, string>>>()

async function lookUp({ index, packs }: ReportFile, key: string): Promise<string> {
  packOfKey ??= unpack<string[][]>(index).then(
    (all) => new Map(all.flatMap((keys, at) => keys.map((one) => [one, at]))),
  )
  const pack = (await packOfKey).get(key)
  if (pack === undefined)
    throw new AntelogError(
      'not-found',
      'this report leaves that out. "antelog ui" shows all of a ledger or a bundle',
    )
  if (!unpacked.has(pack))
    unpacked.set(
      pack,
      unpack<[string, string][]>(packs[pack]!).then((all) => new Map(all)),
    )
  return (await unpacked.get(pack)!).get(key)!
}

function unpack<Value>(base64: string): Promise<Value> {
  return new Response(
    new Blob([bytesOf(base64)]).stream().pipeThrough(new DecompressionStream('gzip')),
  ).json()
}
