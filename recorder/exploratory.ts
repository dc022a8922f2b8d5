import { initialRun } from '../domain/run-state.ts'
import type { Run } from './api.ts'
import { checkOptions } from './check-options.ts'
import { Exchange } from './exchange.ts'
import { failureOf } from './failure.ts'
import type { Journal } from './journal.ts'
import { BaseRun } from './recording.ts'
import { RunLog, type Surroundings } from './run-log.ts'

export class ExploratoryRun extends BaseRun implements Run {
  readonly stream: string
  readonly #log: RunLog
  readonly #exchange: Exchange

  /** `journal` begins with the run's `run.started`. */
  constructor(journal: Journal, surroundings: Surroundings) {
    const log = new RunLog(initialRun(journal.stream), journal, surroundings)
    const exchange = new Exchange(log)
    super(log, exchange)
    this.stream = journal.stream
    this.#log = log
    this.#exchange = exchange
    log.adopt('run.started', log.peek('run.started')!)
  }

  /** For the recorder's own events, which are no part of `Run`. */
  static logOf(run: ExploratoryRun): RunLog {
    return run.#log
  }

  static playedBackIn(run: ExploratoryRun): number {
    return run.#exchange.playedBack
  }

  flush(): Promise<void> {
    return this.#log.journal.sealed()
  }

  async finish(options: { readonly error?: unknown } = {}): Promise<void> {
    checkOptions('finish', options)
    await this.#exchange.drained()
    const error = options.error === undefined ? undefined : failureOf(options.error)
    this.#log.record('run.finished', { status: error ? 'failed' : 'completed', error })
    await this.flush()
  }
}
