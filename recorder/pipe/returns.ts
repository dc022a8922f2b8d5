import { AntelogError } from '../../events/errors.ts'
import { preview } from '../../events/validate.ts'

/** An environment's episode, as its client reports it at the end. */
export interface Return {
  readonly total: number
  readonly length: number
  /** Its index in a vector environment. */
  readonly env?: number
}

/**
 * The episodes of environments that have ended in one row of results. A claim reads a metric's last value, so each
 * metric carries the means so far. They are kept here, since no one worker of a client sees every episode.
 */
export class Returns {
  private sums = { count: 0, total: 0, length: 0 }

  /** An episode counts only once `record` has taken its metric. */
  add<Result>({ total, length, env }: Return, record: (values: Record<string, number>) => Result): Result {
    for (const [field, value] of Object.entries({ total, length })) {
      if (typeof value !== 'number')
        throw new AntelogError('bad-value', `${field}: expected a number, got ${preview(value)}`, { field })
    }
    const sums = {
      count: this.sums.count + 1,
      total: this.sums.total + total,
      length: this.sums.length + length,
    }
    const recorded = record({
      ended_episodes: sums.count,
      mean_episode_return: sums.total / sums.count,
      mean_episode_length: sums.length / sums.count,
      last_episode_return: total,
      last_episode_length: length,
      ...(env !== undefined && { env }),
    })
    this.sums = sums
    return recorded
  }
}
