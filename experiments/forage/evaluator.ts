// The frozen evaluator. Its scores are world-side metrics: no agent receives them, and no gate may cite them.
import { createRandom, range } from 'antelog'
import { drawObservation, type Regime, seasonsOf } from './ecology.ts'
import { meanReward, type Policy } from './policy.ts'

const EVALUATOR = {
  seedMask: 0x6a09e667n,
  namespace: 'HELDOUT-NEVER-TRAIN',
  trialsPerEcology: 64,
  extraCueNoise: 0.03,
} as const

/** A, B, C, and the home to which the foragers return. */
export const HELD_OUT_TRIALS = 4 * EVALUATOR.trialsPerEcology

/** Returns the function to call at the end of each phase, in order. It gives the metrics to record. */
export function createEvaluator(seed: bigint, regime: Regime): (policy: Policy) => Record<string, number> {
  const random = createRandom(seed ^ EVALUATOR.seedMask, EVALUATOR.namespace)
  const trials = seasonsOf(regime).map((ecology) => {
    const draws = random.stream(ecology)
    return range(EVALUATOR.trialsPerEcology).map(() =>
      drawObservation(draws, regime, ecology, EVALUATOR.extraCueNoise),
    )
  })
  const historyOfA: number[] = []

  return (policy) => {
    const [a = 0, b = 0, c = 0, home = 0] = trials.map((sample) => meanReward(policy, sample))
    historyOfA.push(a)
    const scores = {
      heldOutA: a,
      heldOutB: b,
      heldOutC: c,
      heldOutHome: home,
      heldOut: (a + b + c + home) / 4,
    }
    const isAfterC = historyOfA.length === 3
    return isAfterC ? { ...scores, forgetting: historyOfA[0]! - a } : scores
  }
}
