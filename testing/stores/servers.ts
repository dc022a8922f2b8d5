import { randomBytes } from 'node:crypto'
import { afterAll, beforeAll } from 'vitest'
import { lacking } from '../command.ts'
import { type Helper, startHelper } from './helper.ts'
import type { DoubleSetup } from './kurrentdb-double.ts'
import { POSTGRES_PROGRAMS, startPostgres } from './postgres.ts'

export interface Running {
  readonly url: string
  stop(): unknown
}

export interface ServerKind {
  /** With the reason, where it is skipped. */
  readonly title: string
  readonly isSkipped: boolean
  start(): Promise<Running>
}

function kind(title: string, skip: string | undefined, start: () => Promise<Running>): ServerKind {
  return { title: skip ? `${title} (${skip})` : title, isSkipped: !!skip, start }
}

const given = async (url: string): Promise<Running> => ({ url, stop() {} })

export async function startDouble(setup: DoubleSetup): Promise<Running> {
  const { port, stop } = await startHelper('kurrentdb-double.ts', setup)
  return { url: `kurrentdb://127.0.0.1:${port}${setup.secure ? '' : '?tls=false'}`, stop }
}

const { POSTGRES_URL, KURRENTDB_URL } = process.env

export const POSTGRES = kind(
  'PostgreSQL',
  lacking('PostgreSQL, or POSTGRES_URL', !!(POSTGRES_URL || POSTGRES_PROGRAMS)),
  () => (POSTGRES_URL ? given(POSTGRES_URL) : startPostgres()),
)
export const DOUBLE = kind('the KurrentDB double', undefined, () => startDouble({ batchAppend: true }))
export const PLAIN_DOUBLE = kind('the KurrentDB double without batch appends', undefined, () =>
  startDouble({ batchAppend: false }),
)
/** No package has the server, so CI cannot require it. */
export const KURRENTDB = kind('KurrentDB', KURRENTDB_URL ? undefined : 'needs KURRENTDB_URL', () =>
  given(KURRENTDB_URL!),
)

export function withOptions(url: string, options: string): string {
  return `${url}${url.includes('?') ? '&' : '?'}${options}`
}

export interface Server {
  url: string
  /** The URL of a ledger that does not exist yet. */
  fresh(): string
}

/** Runs the server for the tests of the suite that calls this. */
export function useServer({ start }: Pick<ServerKind, 'start'>): Server {
  let running: Running
  const server = {
    url: '',
    fresh: () => withOptions(server.url, `ledger=test-${randomBytes(6).toString('hex')}`),
  }
  beforeAll(async () => {
    running = await start()
    server.url = running.url
  })
  afterAll(() => running?.stop())
  return server
}

/** Puts a proxy that fails on order in front of the server. `through` turns a ledger's URL into one that uses it. */
export function useProxy(server: Server): { tell: Helper['tell']; through(url: string): string } {
  let proxy: Helper
  beforeAll(async () => {
    const { hostname, port, protocol } = new URL(server.url)
    proxy = await startHelper('proxy.ts', {
      host: hostname,
      port: Number(port || (protocol.startsWith('postgres') ? 5432 : 2113)),
    })
  })
  afterAll(() => proxy?.stop())
  return {
    tell: (order) => proxy.tell(order),
    through: (url) => Object.assign(new URL(url), { host: `127.0.0.1:${proxy.port}` }).href,
  }
}
