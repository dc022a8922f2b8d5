// The two search arms. They differ only in how they make a challenger.

import { type Cost, type Random, range } from 'antelog'
import { clamp, indexOfLargest } from '../shared/maths.ts'
import { CUES, GATE, INITIAL_WEIGHTS, SEARCH } from './constants.ts'
import { enter, type Learner, type Notebook } from './learner.ts'
import { cueBucket, type LinearPolicy, type Observation, perObservation, totalYield } from './policy.ts'

type Sample = readonly Observation[]
type Challenger = (incumbent: LinearPolicy, random: Random) => LinearPolicy

/** A bucket that holds nothing yet has no loss to report, and cannot block a promotion. */
export const RETENTION_GATE = [
  `promotionGain > ${GATE.minimumGain}`,
  ...CUES.map((cue) => `(${cue}Loss ?? 0) <= ${GATE.maximumLoss}`),
].join(' and ')

export function mutate({ weights }: LinearPolicy, random: Random): LinearPolicy {
  const mutant = [...weights]
  for (const entry of random.shuffle(range(weights.length)).slice(0, SEARCH.mutatedEntries)) {
    const moved = weights[entry]! + random.uniform(-SEARCH.mutationStep, SEARCH.mutationStep)
    mutant[entry] = clamp(moved, -SEARCH.weightLimit, SEARCH.weightLimit)
  }
  return { weights: mutant }
}

export function drawAfresh({ weights }: LinearPolicy, random: Random): LinearPolicy {
  return { weights: weights.map(() => random.uniform(-SEARCH.weightLimit, SEARCH.weightLimit)) }
}

export function gatedSearch(notebook: Notebook, challenge: Challenger): Learner {
  let incumbent = enter<LinearPolicy>(notebook, 'search', { weights: INITIAL_WEIGHTS })
  /** For each cue bucket, the latest fitting observations of earlier calibrations. */
  let bank: readonly Sample[] = CUES.map(() => [])
  let evaluations = 0

  function score(policy: LinearPolicy, sample: Sample): number {
    evaluations += sample.length
    return totalYield(policy, sample)
  }

  /** The best on the fitting sample and a rehearsal. The incumbent comes first, so it wins a tie. */
  function select(fitting: Sample, tick: number): { policy: LinearPolicy; index: number; fitness: number } {
    const recall = notebook.random.stream('rehearsal', tick)
    const rehearsal = bank.flatMap((bucket) => recall.shuffle(bucket).slice(0, SEARCH.rehearsedPerBucket))
    const sample = [...fitting, ...rehearsal]
    const draws = notebook.random.stream('challengers', tick)
    const challengers = range(SEARCH.candidates - 1).map(() => challenge(incumbent.policy, draws))
    const candidates = [incumbent.policy, ...challengers]
    const totals = candidates.map((candidate) => score(candidate, sample))
    const index = indexOfLargest(totals)
    return { policy: candidates[index]!, index, fitness: perObservation(totals[index]!, sample) }
  }

  /** What the gate reads. It is measured even where the incumbent won, so that both arms spend the same. */
  function gateEvidence(winner: LinearPolicy, promotion: Sample): Record<string, number | null> {
    const lead = (first: LinearPolicy, second: LinearPolicy, sample: Sample): number | null =>
      sample.length === 0 ? null : perObservation(score(first, sample) - score(second, sample), sample)
    const losses = CUES.map((cue, bucket) => [`${cue}Loss`, lead(incumbent.policy, winner, bank[bucket]!)])
    return { promotionGain: lead(winner, incumbent.policy, promotion), ...Object.fromEntries(losses) }
  }

  function remember(fitting: Sample): void {
    bank = bank.map((kept, bucket) => {
      const fresh = fitting.filter(({ cues }) => cueBucket(cues) === bucket)
      return [...kept, ...fresh].slice(-SEARCH.bankedPerBucket)
    })
  }

  function chargeEvaluations(cost: Cost = {}): void {
    notebook.charge({ ...cost, trainingPolicyEvaluations: evaluations })
    evaluations = 0
  }

  return {
    policy: () => incumbent.policy,
    propose(fitting, tick) {
      const { policy, index, fitness } = select(fitting, tick)
      chargeEvaluations({ candidates: SEARCH.candidates })
      notebook.metric({ winner: index, fittingScore: fitness }, { step: tick })
      const winner = enter(notebook, 'search', policy, incumbent)
      return {
        decide(promotion) {
          const evidence = notebook.metric(gateEvidence(policy, promotion), { step: tick })
          chargeEvaluations()
          if (notebook.judge(winner.id, [evidence]).promoted) incumbent = winner
          else {
            const reason = index === 0 ? 'no challenger beat the incumbent' : 'the winner failed the gate'
            notebook.rollback(incumbent.id, { reason })
          }
          remember(fitting)
        },
      }
    },
  }
}
