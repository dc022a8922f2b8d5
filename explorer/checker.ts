import { Worker } from 'node:worker_threads'
import { messageOf } from '../events/errors.ts'
import { redact } from '../events/redact.ts'
import { builtFile } from '../ledger/built.ts'
import type { VerifyOptions } from '../replayer/verify.ts'
import type { Check } from './protocol.ts'

export type Trust = Pick<VerifyOptions, 'checkpoints' | 'referee'>

/** After a check, the next waits this many times as long as it took, so that a recording keeps its cores. */
const REST_FACTOR = 4
/** The first screen is drawn before the first check starts. */
const FIRST_REST_MS = 800

/** Verifies a ledger in the background, and again once it has grown. */
export class Checker {
  latest: Check | undefined
  private worker: Worker | undefined
  private checkedEvents = -1
  private restUntilMs: number | undefined

  constructor(private readonly options: Trust & { readonly ledger: string }) {}

  /** Starts a check, unless one is running, has just run, or began when the ledger had as many `events`. */
  keepUp(events: number): void {
    const startedMs = performance.now()
    this.restUntilMs ??= startedMs + FIRST_REST_MS
    if (this.worker || events === this.checkedEvents || startedMs < this.restUntilMs) return
    this.checkedEvents = events
    this.worker = new Worker(builtFile('verify-worker.js'), {
      workerData: this.options,
      execArgv: [],
    })
      .on('message', (check: Check) => {
        this.latest = check
      })
      .on('error', (error) => {
        this.latest = { status: 'failed', cause: redact(messageOf(error)) }
      })
      .on('exit', () => {
        this.worker = undefined
        this.restUntilMs = performance.now() + REST_FACTOR * (performance.now() - startedMs)
      })
  }

  async stop(): Promise<void> {
    await this.worker?.terminate()
  }
}
