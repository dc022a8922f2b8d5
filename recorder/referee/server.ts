import { once } from 'node:events'
import { createServer, type IncomingMessage } from 'node:http'
import type { AddressInfo } from 'node:net'
import { dirname, join } from 'node:path'
import { AntelogError, type ErrorReport, messageOf, reportError } from '../../events/errors.ts'
import type { Hash } from '../../events/hash.ts'
import { findKey, keyFilePath, type SigningKey } from '../../ledger/keys.ts'
import { readAtMost } from '../../ledger/post.ts'
import type { LedgerReader } from '../../ledger/reader.ts'
import type { Study } from '../../projections/study.ts'
import { MESSAGE_BYTES, parseMessage } from './protocol.ts'
import { RefereeRecords } from './records.ts'
import { Referee } from './referee.ts'

export interface ServeOptions {
  /** The address to listen on. By default only this machine can reach it. */
  readonly host?: string
  /** By default, any that is free. */
  readonly port?: number
  /** The referee's private key. By default it is this user's. */
  readonly keyFile?: string
  readonly onRefusal?: (refusal: ErrorReport) => void
  /** Called each time that the seeds are revealed. */
  readonly onRevealed?: () => void
}

export interface RefereeServer {
  readonly url: string
  readonly study: string
  readonly origin: string
  readonly key: string
  readonly commitment: Hash
  /** The folder of its secret seeds, and of all that it has answered. */
  readonly records: string
  /** How many other ledgers have brought it this same plan and code: each may have been a rehearsal. */
  readonly otherLedgers: number
  close(): Promise<void>
}

const IDLE_MS = 10 * 60 * 1000

/** Starts a referee, which runs the study's code. It never writes to the ledger. */
export async function serveStudy(
  reader: LedgerReader,
  study: Study,
  options: ServeOptions,
): Promise<RefereeServer> {
  const { host = '127.0.0.1', port = 0, keyFile = keyFilePath() } = options
  const { origin } = reader.chain
  const key = keyFor(reader, study, keyFile)
  const records = new RefereeRecords(join(dirname(keyFile), 'refereed'), origin, study)
  try {
    const referee = new Referee(reader, study, key, records)
    const server = createServer({ keepAliveTimeout: IDLE_MS }, async (request, response) => {
      const [status, reply] = await respond(referee, request, options)
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply))
    })
    await once(server.listen(port, host), 'listening').catch((error) => {
      throw new AntelogError(
        'bad-input',
        `cannot listen there: ${messageOf(error)}. Choose another --host or --port`,
      )
    })
    const { address, family, port: taken } = server.address() as AddressInfo
    return {
      url: `http://${family === 'IPv6' ? `[${address}]` : address}:${taken}`,
      study: study.id,
      origin,
      key: key.publicKey,
      commitment: referee.commitment,
      records: records.folder,
      otherLedgers: records.otherLedgers(),
      async close() {
        const closed = once(server.close(), 'close')
        server.closeAllConnections()
        await closed
        records.close()
      },
    }
  } catch (error) {
    records.close()
    throw error
  }
}

async function respond(
  referee: Referee,
  request: IncomingMessage,
  { onRefusal, onRevealed }: ServeOptions,
): Promise<[status: number, reply: unknown]> {
  try {
    // A page in a browser cannot send this type to another origin without leave.
    if (request.method !== 'POST' || request.headers['content-type'] !== 'application/json')
      throw new AntelogError('bad-input', 'a referee takes only a POST of application/json')
    const message = parseMessage(await readAtMost(request, MESSAGE_BYTES, 'the request'), 'the request')
    const reply = await referee.handle(request.url!, message)
    if (request.url === '/revelation') onRevealed?.()
    return [200, reply]
  } catch (thrown) {
    const error = reportError(thrown, 'store-failed')
    onRefusal?.(error)
    return [error.code === 'store-failed' ? 500 : 400, { error }]
  }
}

function keyFor({ chain }: LedgerReader, { id, plan }: Study, keyFile: string): SigningKey {
  const key = findKey(keyFile)
  const refuse = (message: string): never => {
    throw new AntelogError('refused', message)
  }
  if (plan.referee === undefined)
    return refuse(
      `the plan of ${id} names no referee. Have it frozen with --referee and the key that "antelog key" prints here`,
    )
  if (key?.publicKey !== plan.referee)
    return refuse(
      `the plan of ${id} names the referee ${plan.referee}, which is not the key at ${keyFile}. Set ANTELOG_KEY_FILE to that key`,
    )
  if ([...chain.keys.values()].includes(key.publicKey))
    return refuse(
      'this key may write to the ledger, so it cannot be its referee. Name another, made with ANTELOG_KEY_FILE set elsewhere',
    )
  return key
}
