import { setTimeout as pause } from 'node:timers/promises'
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads'
import { AntelogError } from '../../../events/errors.ts'
import { redact } from '../../../events/redact.ts'
import { sleep } from '../../sleep.ts'
import type { Address } from './address.ts'
import { asBuffer, Connection, type Reply } from './bridge.ts'
import type { Driver, Failure } from './driver.ts'

type Calls = Required<Driver>
type Result<Name extends keyof Calls> = Awaited<ReturnType<Calls[Name]>>

/** A server that was never reached is more likely misnamed than restarting. */
const FIRST_RETRY_MS = 2000
const FIRST_PAUSE_MS = 50
const LONGEST_PAUSE_MS = 1000

/** Calls to one ledger's server, each with a deadline, over as many connections as it takes. */
export class Session {
  /** The runs that this session has claimed. A new connection claims them again. */
  readonly claims = new Set<string>()
  private connection: Connection | undefined
  /** Threads that start later inherit this mark, so that they too wait for a server that restarts. */
  private readonly reachedMark: string

  constructor(private readonly address: Address) {
    this.reachedMark = `antelog reached ${address.scheme}://${address.place}`
  }

  /** `args` is told whether the server may have had an earlier try. `extraMs` is added to the time limit. */
  call<Name extends keyof Calls>(
    method: Name,
    args: Parameters<Calls[Name]> | ((isRepeat: boolean) => Parameters<Calls[Name]>),
    extraMs = 0,
  ): Result<Name> {
    const { timeoutMs, retryMs } = this.address
    const startedMs = performance.now()
    let failedMs: number | undefined
    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      const given = typeof args === 'function' ? args(failedMs !== undefined) : args
      const reply = this.connect() ?? this.connection!.call(method, given, timeoutMs + extraMs)
      if ('value' in reply) {
        setEnvironmentData(this.reachedMark, true)
        return asBuffer(reply.value) as Result<Name>
      }
      if (!reply.failure.isTransient) throw this.explain(reply.failure)
      if (reply.failure.code === 'busy') setEnvironmentData(this.reachedMark, true)
      this.drop()
      failedMs ??= performance.now()
      const giveUpMs = getEnvironmentData(this.reachedMark) ? failedMs + retryMs : startedMs + FIRST_RETRY_MS
      if (performance.now() >= giveUpMs) throw this.explain(reply.failure)
      sleep(pauseMs)
    }
  }

  /** For giving something up, which the end of the connection does just as well. It never throws. */
  callOnce<Name extends keyof Calls>(method: Name, args: Parameters<Calls[Name]>): void {
    const reply = this.connection?.call(method, args, this.address.timeoutMs)
    if (reply && 'failure' in reply) this.drop()
  }

  /** The same without blocking. It leaves a failure for the next `call` to meet. */
  async callLater<Name extends keyof Calls>(
    method: Name,
    args: Parameters<Calls[Name]>,
    extraMs: number,
  ): Promise<void> {
    const { connection } = this
    const reply = await connection?.callLater(method, args, this.address.timeoutMs + extraMs)
    if (reply && 'value' in reply) return
    // At worst the caller polls.
    await pause(Math.min(extraMs, LONGEST_PAUSE_MS))
  }

  close(): void {
    this.callOnce('leave', [])
    this.claims.clear()
    this.drop()
  }

  /** Gives the reply of the step that failed, if one did. */
  private connect(): Reply | undefined {
    if (this.connection) return undefined
    const { address } = this
    const connection = new Connection()
    let reply = connection.load(address)
    if ('value' in reply) reply = connection.call('open', [], address.timeoutMs)
    // Where another process has claimed a run meanwhile, the first of the two to write keeps it.
    for (const stream of this.claims)
      if ('value' in reply) reply = connection.call('claim', [stream, true], address.timeoutMs)
    if ('failure' in reply) {
      connection.close()
      return reply
    }
    this.connection = connection
    return undefined
  }

  private drop(): void {
    this.connection?.close()
    this.connection = undefined
  }

  private explain({ code, message, place, isTransient }: Failure): AntelogError {
    if (code === 'damaged' || code === 'bad-input') return new AntelogError(code, redact(message), place)
    const { name } = this.address
    const cause = redact(message).trim().replace(/\.$/, '')
    if (!isTransient) return new AntelogError(code, `cannot use ${name}: ${cause}`, place)
    const advice = 'Check the host and the port, and that the server is up. All that it acknowledged is safe'
    return new AntelogError('store-failed', `cannot reach ${name}: ${cause}. ${advice}`)
  }
}
