// What keeps other web pages from using the server through the reader's browser.

import type { MiddlewareHandler } from 'hono'
import { timingSafeEqual } from 'hono/utils/buffer'
import { AntelogError } from '../events/errors.ts'
import { TOKEN_HEADER, TOKEN_MISSING } from './protocol.ts'

/** Any port, since a tunnel may bring the server to another one. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i

/** A page that points its own name at 127.0.0.1 sends that name as `Host`. One that asks from afar sends `Origin`. */
export const onlyOwnPage: MiddlewareHandler = ({ req }, next) => {
  const [host = '', origin, site] = ['host', 'origin', 'sec-fetch-site'].map((name) => req.header(name))
  if (!LOOPBACK.test(host))
    throw new AntelogError(
      'refused',
      'the explorer answers only at 127.0.0.1 or localhost. Open the printed URL',
    )
  const isForeign = origin !== undefined && origin !== `http://${host}`
  // An image or a script on another site sends no Origin. A link from there may still open the page itself.
  if (isForeign || (req.path !== '/' && site !== undefined && site !== 'same-origin' && site !== 'none'))
    throw new AntelogError('refused', 'the explorer answers only its own page')
  return next()
}

export function onlyWithToken(token: string): MiddlewareHandler {
  return async ({ req }, next) => {
    if (await timingSafeEqual(token, req.header(TOKEN_HEADER) ?? '')) return next()
    throw new AntelogError('refused', TOKEN_MISSING)
  }
}
