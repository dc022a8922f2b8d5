import { setImmediate as nextTurn } from 'node:timers/promises'
import { checkSolvent } from '../domain/run-rules.ts'
import { AntelogError } from '../events/errors.ts'
import { LIMITS } from '../events/limits.ts'
import { formatCount } from '../events/numbers.ts'
import type { DataOf } from '../events/types.ts'
import { isWorldMetric } from './divergence.ts'
import { errorOf, failureOf } from './failure.ts'
import type { RunLog } from './run-log.ts'

type Intent = DataOf<'commit'>
type Receipt = DataOf<'receipt'>

/** A receipt before it is known what it answers. `thrown` is what a failed step or call threw. */
export type Answer = Omit<Receipt, 'of'> & { readonly thrown?: unknown }

export interface Request {
  readonly type: 'commit' | 'probe'
  readonly intent: Intent
  /** Gets the intent as recorded, and its rev. It never throws: see `attempt`. */
  readonly respond: (intent: Intent, rev: number) => Answer | Promise<Answer>
}

/** Turns what `work` throws or rejects with into an answer. */
export function attempt<Reply>(
  work: () => Reply | PromiseLike<Reply>,
  answerOf: (reply: Reply) => Answer,
): Answer | Promise<Answer> {
  const failed = (thrown: unknown): Answer => ({ consequence: null, error: failureOf(thrown), thrown })
  try {
    const reply = work()
    const isLater = typeof (reply as PromiseLike<Reply> | undefined)?.then === 'function'
    return isLater ? Promise.resolve(reply).then(answerOf).catch(failed) : answerOf(reply as Reply)
  } catch (thrown) {
    return failed(thrown)
  }
}

/** Pairs each commit or probe with its receipt, whether that is computed, fetched or played back. */
export class Exchange {
  /** How many answers from outside were taken from the log. */
  playedBack = 0
  private unawaited = 0
  private readonly pending = new Set<Promise<unknown>>()
  private latest: Promise<unknown> = Promise.resolve()
  private readonly awaitingLog = new Map<number, (receipt: Receipt | undefined) => void>()

  /**
   * In a `blind` replay, what a world recorded is taken from the log.
   * `betweenCalls` is called before a new call to the outside, where no other is in flight.
   */
  constructor(
    private readonly log: RunLog,
    private readonly blind = false,
    private readonly betweenCalls?: () => void,
  ) {
    log.onAdvance = () => this.takeFromLog()
  }

  /**
   * Called as each action or probe begins. A loop that forgets its `await` never sees a rejection, and would spin
   * until the memory or the disk is full, so this throws.
   */
  checkAwaited(): void {
    if (++this.unawaited === LIMITS.unawaitedActions) queueMicrotask(() => (this.unawaited = 0))
    if (this.unawaited > 2 * LIMITS.unawaitedActions)
      throw new AntelogError(
        'over-limit',
        `more than ${formatCount(LIMITS.unawaitedActions)} actions began with no await between them. Is an "await" missing?`,
      )
  }

  /** Something outside answers. It may have side effects, so it is asked once, and only after the seal. */
  async askOutside({ type, intent, respond }: Request): Promise<unknown> {
    const { journal, state } = this.log
    const { rev, next } = journal
    if (next === undefined && state.open.size === 0) this.betweenCalls?.()
    const recorded = this.log.record(type, intent)
    if (next !== undefined) {
      this.playedBack++
      return this.track(this.playBack(rev))
    }
    const answer = journal.sealed().then(() => respond(recorded, rev))
    return this.track(
      state.planned
        ? this.inTurn(rev, () => answer, answer)
        : answer.then((given) => this.deliver(rev, given)),
    )
  }

  /** A simulated world answers, and is asked again in every replay but a blind one. */
  async askWorld({ type, intent, respond }: Request, sealed: boolean): Promise<unknown> {
    const { journal } = this.log
    const { rev } = journal
    const recorded = this.log.record(type, intent)
    if (this.blind) return this.track(this.playBack(rev))
    if (sealed || this.pending.size > 0) {
      const ready = sealed ? journal.sealed() : undefined
      return this.track(this.inTurn(rev, () => respond(recorded, rev), ready))
    }
    const answer = respond(recorded, rev)
    return answer instanceof Promise ? this.track(this.inTurn(rev, () => answer)) : this.deliver(rev, answer)
  }

  /** Resolves once no commit is waiting for its receipt. */
  async drained(): Promise<void> {
    while (this.pending.size > 0) await Promise.allSettled(this.pending)
  }

  /**
   * A planned run's receipts are written in commit order, each in its own turn of the event loop, so that
   * the order of its events does not depend on which answer came first.
   */
  private async inTurn(
    rev: number,
    answerOf: () => Answer | Promise<Answer>,
    ready?: Promise<unknown>,
  ): Promise<unknown> {
    await Promise.all([this.latest, ready])
    await nextTurn()
    return this.deliver(rev, await answerOf())
  }

  private track(reply: Promise<unknown>): Promise<unknown> {
    const forget = (): unknown => this.pending.delete(reply)
    this.pending.add(reply)
    this.latest = reply.then(forget, forget)
    return reply
  }

  private deliver(of: number, { thrown, ...answer }: Answer): unknown {
    let receipt: Receipt
    try {
      receipt = this.log.record('receipt', { ...answer, of })
    } catch (error) {
      // The action has been carried out, so an answer that cannot be recorded still closes its commit.
      const isUnrecordable =
        error instanceof AntelogError && (error.code === 'bad-value' || error.code === 'over-limit')
      if (isUnrecordable) this.log.record('receipt', { of, consequence: null, error: failureOf(error) })
      throw error
    }
    if (receipt.error && !this.log.state.planned) throw thrown ?? errorOf(receipt.error)
    return this.replyOf(receipt, thrown)
  }

  private replyOf({ consequence, error, uncertain, cost }: Receipt, thrown?: unknown): unknown {
    if (uncertain)
      throw new AntelogError(
        'uncertain',
        'the recorder stopped before this answer came, and a call is never repeated. To go on, catch the code "uncertain"',
      )
    if (error) throw errorOf(error, thrown)
    if (cost) this.log.enforce('receipt', checkSolvent(this.log.state))
    return consequence
  }

  private async playBack(rev: number): Promise<unknown> {
    const earlier = this.latest
    const receipt = await new Promise<Receipt | undefined>((resolve) => {
      this.awaitingLog.set(rev, resolve)
      this.takeFromLog()
    })
    if (receipt) return this.replyOf(receipt)
    // The record ends with this commit open: it may or may not have been carried out.
    await earlier
    await nextTurn()
    return this.deliver(rev, { consequence: null, uncertain: true })
  }

  private takeFromLog(): void {
    const { log, awaitingLog } = this
    while (this.blind || awaitingLog.size > 0) {
      const metric = this.blind ? log.peek('metric') : undefined
      if (metric && isWorldMetric('metric', metric)) {
        log.adopt('metric', metric)
        continue
      }
      const receipt = awaitingLog.size > 0 ? log.peek('receipt') : undefined
      const resolve = receipt && awaitingLog.get(receipt.of)
      if (!receipt || !resolve) break
      awaitingLog.delete(receipt.of)
      log.adopt('receipt', receipt)
      resolve(receipt)
    }
    if (log.journal.next !== undefined && !log.journal.halt) return
    for (const resolve of awaitingLog.values()) resolve(undefined)
    awaitingLog.clear()
  }
}
