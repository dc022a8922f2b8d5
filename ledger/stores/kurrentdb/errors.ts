import { AccessDeniedError, MaxAppendSizeExceededError, StreamDeletedError } from '@kurrent/kurrentdb-client'
import type { DriverModule } from '../server/driver.ts'

/** Reads and appends go through two clients, whose errors for a broken connection are many and often untyped. */
export const explain: DriverModule['explain'] = (error) => {
  if (error instanceof AccessDeniedError)
    return {
      code: 'refused',
      message: 'access was denied. Check the login and its rights',
      isTransient: false,
    }
  if (error instanceof StreamDeletedError)
    return {
      code: 'damaged',
      message: `the stream ${error.streamName} was deleted for good`,
      isTransient: false,
    }
  if (error instanceof MaxAppendSizeExceededError)
    return {
      code: 'over-limit',
      message: "an append was too large. Set the server's MaxAppendSize to 1 MiB or more",
      isTransient: false,
    }
  // The native client does not say why it could not connect.
  const unexplained =
    'no connection was made (a server without TLS needs tls=false, and one with its own authority tlsCAFile=)'
  const [message = ''] = error.message.split('\n')
  return {
    code: 'store-failed',
    message: /^(UnavailableError)?$/.test(message) ? unexplained : message,
    isTransient: true,
  }
}
