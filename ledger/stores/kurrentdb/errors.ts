import { AccessDeniedError, MaxAppendSizeExceededError, StreamDeletedError } from '@kurrent/kurrentdb-client'
import type { DriverModule } from '../server/driver.ts'

/** Reads and appends go through two clients, whose errors for a broken connection are many and often untyped. */
export const explain: DriverModule['explain'] = (error) => {
  const message = error.message.split('\n')[0] || error.constructor.name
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
  return { code: 'store-failed', message, isTransient: true }
}
