// What `--quick` and `--param` can change: the length of training, and the clamps.
import { checkWholeNumber, refusal } from '../shared/refusals.ts'
import { THRESHOLDS, WORLD_COUNT } from './task.ts'

/** Each restart that is still in trains up to step `until`. The `keep` with the best training return stay in. */
interface Round {
  readonly until: number
  readonly keep: number
}

export interface Params {
  readonly restarts: number
  readonly rounds: readonly Round[]
  /** The probes to which the first action is clamped. */
  readonly clamps: readonly number[]
}

export const FULL: Params = {
  restarts: 10,
  rounds: [
    { until: 800, keep: 6 },
    { until: 1400, keep: 5 },
    { until: 2000, keep: 1 },
  ],
  clamps: THRESHOLDS.filter((probe) => probe !== 7),
}

/** Too little training to solve the task: it shows the workings, not the result. */
export const QUICK: Params = {
  restarts: 2,
  rounds: [
    { until: 20, keep: 1 },
    { until: 100, keep: 1 },
  ],
  clamps: [2],
}

export function checkParams({ restarts, rounds, clamps }: Params): void {
  checkWholeNumber('restarts', restarts, 1)
  if (!Array.isArray(rounds) || rounds.length === 0)
    throw refusal('rounds', 'a list such as [{"until":100,"keep":1}]', rounds)
  let trainedSteps = 0
  for (const [index, round] of rounds.entries()) {
    checkWholeNumber(`rounds[${index}].until`, round?.until, trainedSteps + 1)
    checkWholeNumber(`rounds[${index}].keep`, round.keep, 1)
    trainedSteps = round.until
  }
  if (!Array.isArray(clamps)) throw refusal('clamps', 'a list of probes', clamps)
  for (const [index, probe] of clamps.entries())
    checkWholeNumber(`clamps[${index}]`, probe, 0, WORLD_COUNT - 1)
}
