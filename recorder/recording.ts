import { remainingOf } from '../domain/budget.ts'
import { MAIN_LINEAGE } from '../domain/incumbent.ts'
import { bufferOf } from '../events/bytes.ts'
import { AntelogError } from '../events/errors.ts'
import type { Cost } from '../events/fields.ts'
import { MARK } from '../events/marks.ts'
import type { EventName } from '../events/names.ts'
import type { Status } from '../events/types.ts'
import type { ActOptions, DecisionOptions, EpisodeLabels, EpisodeResult, Recording } from './api.ts'
import { checkOptions } from './check-options.ts'
import { type Answer, attempt, type Exchange } from './exchange.ts'
import { isExhaustion } from './failure.ts'
import type { RunLog } from './run-log.ts'

/** What exploratory and planned runs have in common. Its fields are private, since agents hold it. */
export class BaseRun implements Recording {
  readonly #log: RunLog
  readonly #exchange: Exchange
  readonly #onEpisode: (labels: EpisodeLabels) => () => Promise<void>

  /** `onEpisode` is called as an episode starts, and what it returns as the episode ends. */
  constructor(
    log: RunLog,
    exchange: Exchange,
    onEpisode: (labels: EpisodeLabels) => () => Promise<void> = () => async () => {},
  ) {
    this.#log = log
    this.#exchange = exchange
    this.#onEpisode = onEpisode
  }

  act<Reply>(
    action: unknown,
    perform: () => Reply | Promise<Reply>,
    options?: ActOptions<Reply>,
  ): Promise<Reply> {
    checkOptions('act', options)
    return this.#ask('commit', action, perform, options)
  }

  probe<Reply>(
    action: unknown,
    perform: () => Reply | Promise<Reply>,
    options?: ActOptions<Reply>,
  ): Promise<Reply> {
    checkOptions('probe', options)
    return this.#ask('probe', action, perform, options)
  }

  metric(values: Readonly<Record<string, unknown>>, options?: { readonly step?: number }): EventName {
    checkOptions('metric', options)
    return this.#log.recordNamed('metric', { values, step: options?.step })
  }

  charge(cost: Cost): void {
    this.#log.record('charge', { cost })
  }

  output(name: string, value: unknown): EventName {
    return this.#log.recordNamed('output', { name, value: value ?? null })
  }

  candidate(
    value: unknown,
    options?: { readonly parents?: readonly EventName[]; readonly lineage?: string },
  ): EventName {
    checkOptions('candidate', options)
    const lineage = options?.lineage === MAIN_LINEAGE ? undefined : options?.lineage
    const parents = options?.parents ?? []
    return this.#log.recordNamed('candidate', {
      value: value ?? null,
      parents: Array.isArray(parents) ? [...parents] : parents,
      lineage,
    })
  }

  promote(candidate: EventName, options?: DecisionOptions): void {
    checkOptions('promote', options)
    this.#log.record('promotion', { candidate, evidence: options?.evidence, reason: options?.reason })
  }

  reject(candidate: EventName, options?: DecisionOptions): void {
    checkOptions('reject', options)
    this.#log.record('rejection', { candidate, evidence: options?.evidence, reason: options?.reason })
  }

  rollback(to: EventName, options?: { readonly reason?: string }): void {
    checkOptions('rollback', options)
    this.#log.record('rollback', { to, reason: options?.reason })
  }

  async episode<Value>(
    labels: EpisodeLabels,
    body: () => Value | Promise<Value>,
    options?: { readonly cap?: Cost },
  ): Promise<EpisodeResult<Value>> {
    checkOptions('episode', options)
    const { exhausted } = this.#log
    const end = this.#onEpisode(this.#log.record('episode.started', { labels, cap: options?.cap }).labels)
    exhausted.episode = false
    let status: Status = 'failed'
    try {
      const value = await body()
      status = exhausted.episode ? 'exhausted' : 'completed'
      return { status, value }
    } catch (error) {
      if (isExhaustion(error)) status = 'exhausted'
      if (status === 'failed' || !exhausted.episode) throw error
      return { status: 'exhausted' }
    } finally {
      await this.#exchange.drained()
      await end()
      this.#log.record('episode.finished', { status })
    }
  }

  remaining(unit: string): number {
    const { budget, episode } = this.#log.state
    return Math.max(
      0,
      Math.min(remainingOf(budget, unit), episode ? remainingOf(episode, unit) : Number.POSITIVE_INFINITY),
    )
  }

  #ask<Reply>(
    type: 'commit' | 'probe',
    action: unknown,
    perform: () => Reply | Promise<Reply>,
    options: ActOptions<Reply> = {},
  ): Promise<Reply> {
    if (typeof perform !== 'function') {
      return Promise.reject(
        new AntelogError(
          'bad-input',
          'expected a function that carries out the action, as in run.act(action, () => …)',
        ),
      )
    }
    this.#exchange.checkAwaited()
    const intent = { action: action ?? null, state: options.state, reserve: options.reserve }
    const respond = (): Answer | Promise<Answer> =>
      attempt(perform, (given) => ({ consequence: given ?? null, cost: options.cost?.(given) }))
    return this.#exchange.askOutside({ type, intent, respond }).then(withBuffers) as Promise<Reply>
  }
}

/** Files and programs answer in Buffers, whose `toString` gives text where that of a plain Uint8Array gives digits. */
function withBuffers(value: unknown): unknown {
  if (value instanceof Uint8Array) return bufferOf(value)
  if (typeof value !== 'object' || value === null || MARK in value || ArrayBuffer.isView(value)) return value
  const fields = value as Record<string, unknown>
  for (const key of Object.keys(fields)) fields[key] = withBuffers(fields[key])
  return value
}
