import { CUES, HUNDRED, INITIAL_WEIGHTS, MEMORY_DECAY, SITES } from './constants.ts'
import { enter, type Learner, logPromotionScore, type Notebook } from './learner.ts'
import { cueBucket, type Observation, policyScores } from './policy.ts'

/** The decayed evidence of one cue bucket: for each site, what it has given and what it has poisoned. */
interface Row {
  readonly weight: number
  readonly successes: readonly number[]
  readonly failures: readonly number[]
}

/** The habit with which the other arms start, worth one observation. */
const PRIOR: Row = {
  weight: 1,
  successes: policyScores({ weights: INITIAL_WEIGHTS }, [0, 0, 0]),
  failures: SITES.map(() => 0),
}

function update(row: Row, { yields }: Observation): Row {
  const add = (totals: readonly number[], sign: 1 | -1): number[] =>
    totals.map((total, site) => MEMORY_DECAY * total + Math.max(0, sign * yields[site]!) / HUNDRED)
  return {
    weight: MEMORY_DECAY * row.weight + 1,
    successes: add(row.successes, 1),
    failures: add(row.failures, -1),
  }
}

function estimates(row: Row): number[] {
  return SITES.map((_, site) => (row.successes[site]! - row.failures[site]!) / row.weight)
}

/** A table with one row for each cue bucket. Each fitting observation updates one row. */
export function experienceMemory(notebook: Notebook): Learner {
  const rows = CUES.map(() => PRIOR)
  let incumbent = enter(notebook, 'memory', { table: rows.map(estimates) })
  return {
    policy: () => incumbent.policy,
    propose(fitting, tick) {
      for (const observation of fitting) {
        const bucket = cueBucket(observation.cues)
        rows[bucket] = update(rows[bucket]!, observation)
      }
      notebook.charge({ memoryRowUpdates: fitting.length })
      const updated = enter(notebook, 'memory', { table: rows.map(estimates) }, incumbent)
      return {
        decide(promotion) {
          logPromotionScore(notebook, updated.policy, promotion, tick)
          notebook.promote(updated.id, { reason: 'memory takes all new evidence, with no gate' })
          incumbent = updated
        },
      }
    },
  }
}
