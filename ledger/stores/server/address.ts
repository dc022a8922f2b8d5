import { AntelogError } from '../../../events/errors.ts'

export type ServerKind = 'postgres' | 'kurrentdb'

/** A ledger's URL, taken apart. Only `name` may be printed. */
export interface Address {
  readonly kind: ServerKind
  /** The URL with no login and no option but the ledger's name. */
  readonly name: string
  readonly scheme: string
  /** `user:password` as it was given, percent-encoded, or nothing. */
  readonly login: string
  /** The hosts, and for PostgreSQL the database. */
  readonly place: string
  /** Those that are left for the server's client. */
  readonly options: readonly [string, string][]
  /** Which of the database's ledgers is meant. */
  readonly ledger: string
  /** How long the server may take to answer one call. */
  readonly timeoutMs: number
  /** How long a server that was reached before may stay away. */
  readonly retryMs: number
}

const KINDS: ReadonlyMap<string, ServerKind> = new Map([
  ['postgres', 'postgres'],
  ['postgresql', 'postgres'],
  ['kurrentdb', 'kurrentdb'],
  ['kurrentdb+discover', 'kurrentdb'],
  ['esdb', 'kurrentdb'],
  ['esdb+discover', 'kurrentdb'],
])

const EXAMPLES = 'postgres://user:password@host:5432/database or kurrentdb://user:password@host:2113'
const URL_PARTS = /^([a-z][a-z+]+):\/\/(?:([^/?#]*)@)?([^@?#\s]*)(?:\?([^@#]*))?$/i
const HOST = /^([\w.%-]*|\[[\da-f:.]+\])(?::([1-9]\d{0,4}))?$/i
const LEDGER_NAME = /^[\w.-]{1,64}$/
const DEFAULT_SECONDS = { timeoutSeconds: 10, retrySeconds: 30 }

/** Also true of a mistyped URL, which as a path would put its password into messages and a folder's name. */
export function isMeantForServer(location: string): boolean {
  return /:\/\/|:[^/\\]+@|\bpassword=|^\s*(postgres(ql)?|kurrentdb|esdb):/i.test(location)
}

/** No message quotes the URL, since in one that is malformed the password may be anywhere. */
export function parseAddress(url: string): Address {
  const given = /^([a-z][a-z0-9+.-]+):\/\//i.exec(url.trim())?.[1]
  if (given && !KINDS.has(given.toLowerCase()))
    throw new AntelogError('bad-input', `there is no store for ${given}:// URLs. Give a path, or ${EXAMPLES}`)
  const [, , login = '', rawPlace, query] = URL_PARTS.exec(url.trim()) ?? []
  if (!given || rawPlace === undefined || !isDecodable(login))
    throw wrongUrl('cannot be read. In a password or an option, percent-encode each of @ / ? # and %')
  const scheme = given.toLowerCase()
  const kind = KINDS.get(scheme)!
  const place = rawPlace.replace(/\/$/, '')
  checkPlace(kind, place)

  const options = new URLSearchParams(query)
  const [ledger = 'default', ...others] = take(options, 'ledger')
  if (!LEDGER_NAME.test(ledger) || others.length > 0)
    throw wrongUrl(
      'has a wrong ledger=. Give one name of up to 64 letters, digits, dots, dashes or underscores',
    )
  const name = `${scheme}://${place}${ledger === 'default' ? '' : `?ledger=${ledger}`}`
  const [timeoutMs, retryMs] = [takeMs(options, 'timeoutSeconds'), takeMs(options, 'retrySeconds')]
  return { kind, name, scheme, login, place, options: [...options], ledger, timeoutMs, retryMs }
}

/** A misspelt `ledger=` or `tls=` must not be passed over. Gives each option the spelling in `known`. */
export function knownOptions({ options }: Address, known: readonly string[]): Map<string, string> {
  return new Map(
    options.map(([given, value]) => {
      const name = known.find((option) => option.toLowerCase() === given.toLowerCase())
      if (name) return [name, value]
      const all = ['ledger', ...Object.keys(DEFAULT_SECONDS), ...known].join(', ')
      throw wrongUrl(`has an option that is none of ${all}`)
    }),
  )
}

export function wrongUrl(fault: string): AntelogError {
  return new AntelogError('bad-input', `the ledger's URL ${fault}. It should look like ${EXAMPLES}`)
}

function checkPlace(kind: ServerKind, place: string): void {
  const [hosts = '', ...path] = place.split('/')
  if (path.length > (kind === 'postgres' ? 1 : 0))
    throw wrongUrl('has too long a path. To choose among the ledgers of one database, add ?ledger=NAME')
  for (const host of kind === 'postgres' ? [hosts] : hosts.split(',')) {
    const [, name, port = '1'] = HOST.exec(host) ?? []
    // With no host, PostgreSQL's client takes PGHOST or the option host=.
    if (name === undefined || Number(port) > 65535 || (name === '' && kind !== 'postgres'))
      throw wrongUrl('has a wrong host or port')
  }
}

function take(options: URLSearchParams, name: string): string[] {
  const keys = new Set([...options.keys()].filter((key) => key.toLowerCase() === name.toLowerCase()))
  const values = [...keys].flatMap((key) => options.getAll(key))
  for (const key of keys) options.delete(key)
  return values
}

function takeMs(options: URLSearchParams, name: keyof typeof DEFAULT_SECONDS): number {
  const seconds = Number(take(options, name).at(-1) ?? DEFAULT_SECONDS[name])
  if (seconds > 0 && seconds <= 86_400) return seconds * 1000
  throw wrongUrl(`has a wrong ${name}=. Give a number above 0, and up to 86400`)
}

function isDecodable(text: string): boolean {
  try {
    decodeURIComponent(text)
    return true
  } catch {
    return false
  }
}
