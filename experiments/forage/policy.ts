// Pure functions of a policy and three cues: nothing here can read a world, a seed, a phase or a payoff.
import { indexOfLargest } from '../shared/maths.ts'
import { CUES, HUNDRED, ROUTE_PENALTY_PER_TICK, SITES, TRAVEL_TICKS } from './constants.ts'

/** Sun, rain and wind, in hundredths. */
export type Cues = readonly number[]

/** The cues of one moment, with the yield of every site in hundredths. */
export interface Observation {
  readonly cues: Cues
  readonly yields: readonly number[]
}

export interface LinearPolicy {
  /** For each site: a bias, then a weight for each cue. */
  readonly weights: readonly number[]
}

export interface TablePolicy {
  /** For each cue bucket, the estimated yield of each site. */
  readonly table: readonly (readonly number[])[]
}

export type Policy = LinearPolicy | TablePolicy

const WEIGHTS_PER_SITE = 1 + CUES.length
const ROUTE_PENALTIES = TRAVEL_TICKS.map((oneWay) => ROUTE_PENALTY_PER_TICK * 2 * oneWay)

/** The strongest cue. It comes from observed weather alone, so fog puts observations in the wrong bucket. */
export function cueBucket(cues: Cues): number {
  return indexOfLargest(cues)
}

/** The predicted quality of each site. */
export function policyScores(policy: Policy, cues: Cues): readonly number[] {
  if ('table' in policy) return policy.table[cueBucket(cues)]!
  return SITES.map((_, site) => {
    const first = site * WEIGHTS_PER_SITE
    let score = policy.weights[first]!
    for (let cue = 0; cue < CUES.length; cue++)
      score += policy.weights[first + 1 + cue]! * (cues[cue]! / HUNDRED)
    return score
  })
}

/** The route rule of every arm: the site with the best predicted quality, less the time to get there and back. */
export function policyAction(policy: Policy, cues: Cues): number {
  return indexOfLargest(policyScores(policy, cues).map((score, site) => score - ROUTE_PENALTIES[site]!))
}

/** The sum of the yields of the sites that the policy picks, in hundredths. One evaluation for each observation. */
export function totalYield(policy: Policy, sample: readonly Observation[]): number {
  let total = 0
  for (const { cues, yields } of sample) total += yields[policyAction(policy, cues)]!
  return total
}

/** A total in hundredths as a reward for each observation. It rounds once, so a tie with a threshold is a tie. */
export function perObservation(total: number, sample: readonly Observation[]): number {
  return total / (HUNDRED * sample.length)
}

export function meanReward(policy: Policy, sample: readonly Observation[]): number {
  return perObservation(totalYield(policy, sample), sample)
}
