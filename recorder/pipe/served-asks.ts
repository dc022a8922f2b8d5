import { checkSolvent } from '../../domain/run-rules.ts'
import { AntelogError } from '../../events/errors.ts'
import type { Cost } from '../../events/fields.ts'
import type { Failure } from '../../events/types.ts'
import type { Recording } from '../api.ts'
import { errorOf, failureOf } from '../failure.ts'
import type { RunLog } from '../run-log.ts'
import type { Fields } from './served-run.ts'

type Outcome = { readonly consequence: unknown } | { readonly error: Failure }

/** An `act` or a `probe` that its client is carrying out. */
interface Performing {
  settle(fields: Fields): void
  readonly outcome: Promise<Outcome>
}

/** How long a recorded answer waits for the events that stand before it, which only another thread could send. */
const PLAYBACK_WAIT_MS = 5000

/** The commits of a served run, and their receipts. */
export class ServedAsks {
  private readonly performing = new Map<number, Performing>()
  /** The open commit of each simulated world. */
  private readonly stepping = new Map<number, number>()
  private readonly watchdogs = new Set<NodeJS.Timeout>()

  constructor(
    private readonly run: Recording,
    private readonly log: RunLog,
  ) {}

  /** Resolves with the commit's `rev` once it is sealed, or in a replay or a resume, with the recorded outcome. */
  ask(call: 'act' | 'probe', { action, state, reserve }: Fields): Promise<Outcome | { of: number }> {
    const { rev, next } = this.log.journal
    let cost: Cost | undefined
    const sealed = Promise.withResolvers<{ of: number }>()
    const perform = (): Promise<unknown> => {
      const reply = Promise.withResolvers()
      const settle = (fields: Fields): void => {
        cost = fields.cost
        if (fields.error) reply.reject(errorOf(fields.error))
        else reply.resolve(fields.consequence ?? null)
      }
      this.performing.set(rev, { settle, outcome })
      sealed.resolve({ of: rev })
      return reply.promise
    }
    const outcome = this.run[call](action, perform, { state, reserve, cost: () => cost as Cost }).then(
      (consequence): Outcome => ({ consequence }),
      (error): Outcome => {
        if (error instanceof AntelogError) throw error
        return { error: failureOf(error) }
      },
    )
    const asked = Promise.race([sealed.promise, outcome])
    return next === undefined ? asked : this.watched(asked)
  }

  /** A simulated world's step or observation, which waits for no sync. Returns how many actions remain. */
  commit(type: 'commit' | 'probe', { world, action = null, state, reserve }: Fields): number {
    const { log } = this
    if (world === undefined)
      throw new AntelogError('bad-input', 'expected the "world" that the call "world" returned')
    const { rev } = log.journal
    const intent = type === 'probe' ? { observe: true, reserve: { probes: 0 } } : { reserve }
    log.record(type, { action, state, world, ...intent })
    this.stepping.set(world, rev)
    return this.run.remaining('actions')
  }

  answer(fields: Fields): Promise<Outcome> | undefined {
    if (fields.world !== undefined) return void this.answerStep(fields)
    const performing = this.performing.get(fields.of!)
    if (!performing)
      throw new AntelogError(
        'rule-broken',
        `this receipt is refused: ${fields.of} is not an open act or probe`,
      )
    this.performing.delete(fields.of!)
    performing.settle(fields)
    return performing.outcome
  }

  abandon(): void {
    for (const watchdog of this.watchdogs) clearInterval(watchdog)
  }

  private answerStep({ world, consequence = null, cost, executed, privileged, error }: Fields): void {
    const { log } = this
    const of = this.stepping.get(world!)
    if (of === undefined)
      throw new AntelogError('rule-broken', `this receipt is refused: the world ${world} has no open step`)
    log.record('receipt', {
      of,
      consequence,
      cost,
      executed,
      privileged,
      error: error && failureOf(errorOf(error)),
    })
    this.stepping.delete(world!)
    if (cost) log.enforce('receipt', checkSolvent(log.state))
  }

  /** A client that waits for a recorded answer, while the record holds something else first, would wait for ever. */
  private watched<Result>(asked: Promise<Result>): Promise<Result> {
    const { log } = this
    let { rev } = log.journal
    const watchdog = setInterval(() => {
      if (rev === log.journal.rev) log.journal.end()
      rev = log.journal.rev
      log.onAdvance()
    }, PLAYBACK_WAIT_MS)
    this.watchdogs.add(watchdog)
    return asked.finally(() => {
      clearInterval(watchdog)
      this.watchdogs.delete(watchdog)
    })
  }
}
