import pg from 'pg'
import type { DriverModule } from '../server/driver.ts'

// https://www.postgresql.org/docs/current/errcodes-appendix.html
/** A broken connection, a deadlock, too many connections, or a server that is starting or stopping. */
const TRANSIENT = /^(08|40|53300|57P0[1235])/
const REFUSED = /^(28|42501|25006)/
const NO_DATABASE = '3D000'
/** What the client says, with no code, of a connection that broke. */
const BROKEN = /^Connection terminated|not queryable/

export const explain: DriverModule['explain'] = (error) => {
  const { code = '' } = error as NodeJS.ErrnoException
  // Where a host has several addresses, the error has a code but no message.
  const message = error.message || code
  const isServers = error instanceof pg.DatabaseError
  if (isServers ? REFUSED.test(code) : /password/.test(message))
    return { code: 'refused', message: `${message}. Check the login and its rights`, isTransient: false }
  if (code === NO_DATABASE)
    return {
      code: 'not-found',
      message: `${message}. Make it with createdb, or name another`,
      isTransient: false,
    }
  if (isServers && TRANSIENT.test(code)) return { code: 'busy', message, isTransient: true }
  const isTransient = 'syscall' in error || /^E(CONN|TIMEDOUT)/.test(code) || BROKEN.test(message)
  return { code: 'store-failed', message, isTransient }
}
