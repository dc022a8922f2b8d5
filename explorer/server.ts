import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { getRequestListener } from '@hono/node-server'
import { type Context, Hono, type MiddlewareHandler } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { secureHeaders } from 'hono/secure-headers'
import { AntelogError, type ErrorCode, messageOf, reportError } from '../events/errors.ts'
import { toJson } from '../events/json.ts'
import { formatBytes } from '../events/limits.ts'
import { redact } from '../events/redact.ts'
import type { Ratings } from '../experiments/steering/review.ts'
import { parseSelection } from '../experiments/steering/selection.ts'
import type { ReceiptFile } from '../ledger/receipts/file.ts'
import type { CachedReader } from '../projections/cache/reader.ts'
import { openReceipts } from '../replayer/receipts.ts'
import { Checker, type Trust } from './checker.ts'
import { documentOf } from './document.ts'
import { onlyOwnPage, onlyWithToken } from './guards.ts'
import type { Status } from './protocol.ts'
import { type Queries, queriesOf } from './queries/index.ts'
import { type ReviewListing, Reviews, type ReviewView } from './reviews.ts'

export interface Explorer {
  /** It holds the review's token. */
  readonly url: string
  close(): Promise<void>
}

/** What only a running server can answer. */
export interface LiveQueries extends Queries {
  status(): Status
  receipt(event: string): Promise<ReceiptFile>
  reviews(): ReviewListing[]
  review(stream: string): ReviewView
  reviewExport(): ReviewView[]
}

const PHOTO_BYTES = 100 * 1024 * 1024
const RATING_BYTES = 4096
const HTTP_STATUS: Partial<Record<ErrorCode, 403 | 404 | 409 | 413 | 500>> = {
  refused: 403,
  'not-found': 404,
  conflict: 409,
  'over-limit': 413,
  'store-failed': 500,
}

/** Serves the page on loopback. With the port 0, the system chooses a free one. */
export async function serveExplorer(reader: CachedReader, port: number, trust: Trust): Promise<Explorer> {
  const token = randomBytes(16).toString('hex')
  const checker = new Checker({ ...trust, ledger: reader.store.location })
  const reviews = new Reviews(reader)
  const app = appOf(reader, liveQueriesOf(reader, checker, reviews), reviews, token)
  const server = createServer(getRequestListener(app.fetch)).listen(port, '127.0.0.1')
  await once(server, 'listening').catch((error) => {
    throw new AntelogError(
      'busy',
      `cannot listen on port ${port} (${messageOf(error)}). Choose another with --port`,
    )
  })
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      server.close().closeAllConnections()
      await Promise.all([checker.stop(), reviews.close()])
    },
  }
}

function liveQueriesOf(reader: CachedReader, checker: Checker, reviews: Reviews): LiveQueries {
  return {
    ...queriesOf(reader),
    status() {
      reader.refresh()
      const { origin, cursor } = reader.chain
      checker.keepUp(cursor.position)
      return { origin, events: cursor.position, check: checker.latest }
    },
    async receipt(event) {
      using receipts = await openReceipts(reader.store.location)
      return receipts.make(event)
    },
    reviews: () => reviews.list(),
    review: (stream) => reviews.view(stream),
    reviewExport: () => reviews.all(),
  }
}

function appOf(reader: CachedReader, queries: LiveQueries, reviews: Reviews, token: string): Hono {
  const page = documentOf()
  const answers = new Map<string, (...args: string[]) => unknown>(Object.entries(queries))
  const send = (context: Context, answer: unknown): Response =>
    context.body(toJson(answer), 200, { 'content-type': 'application/json', 'cache-control': 'no-store' })
  const sendReview = (context: Context, stream: string): Response => {
    reader.refresh()
    return send(context, reviews.view(stream))
  }
  return new Hono()
    .use(secureHeaders({ xFrameOptions: 'DENY', strictTransportSecurity: false }), onlyOwnPage)
    .use('/review/*', onlyWithToken(token))
    .get('/', (context) => context.html(page))
    .get('/api/:name', async (context) => {
      const [answer, args = []] = [answers.get(context.req.param('name')), context.req.queries('a')]
      if (answer?.length === args.length) return send(context, await answer(...args))
      throw new AntelogError('not-found', `there is no such query with ${args.length} arguments`)
    })
    .post('/review/start', limitedTo(PHOTO_BYTES), async (context) => {
      const given = context.req.query('selection')
      const selection = given ? parseSelection(given) : undefined
      return sendReview(context, await reviews.start(await context.req.bytes(), selection))
    })
    .post('/review/finish', limitedTo(RATING_BYTES), async (context) => {
      const stream = context.req.query('pair') ?? ''
      const ratings = await context.req.json<Ratings | null>().catch(() => {
        throw new AntelogError('bad-input', 'expected the ratings as JSON, or null to skip the pair')
      })
      await reviews.finish(stream, ratings)
      return sendReview(context, stream)
    })
    .onError((error, context) => {
      const report = reportError(error, 'store-failed')
      return context.json({ ...report, message: redact(report.message) }, HTTP_STATUS[report.code] ?? 400)
    })
}

function limitedTo(maxSize: number): MiddlewareHandler {
  return bodyLimit({
    maxSize,
    onError() {
      throw new AntelogError('over-limit', `this is larger than ${formatBytes(maxSize)}. Send a smaller one`)
    },
  })
}
