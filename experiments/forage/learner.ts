import type { EventName, StudyRun } from 'antelog'
import { fingerprint } from './fingerprint.ts'
import { meanReward, type Observation, type Policy } from './policy.ts'

/** A learner has no handle on the world. It is given paid samples, and nothing else. */
export type Notebook = Pick<
  StudyRun,
  'random' | 'metric' | 'charge' | 'candidate' | 'promote' | 'reject' | 'rollback' | 'judge'
>

export interface Learner {
  /** The incumbent, which the foragers follow. */
  policy(): Policy
  /** Records one candidate. The promotion sample is not drawn until this has returned. */
  propose(fitting: readonly Observation[], tick: number): Proposal
}

export interface Proposal {
  /** Records one promotion or rejection. */
  decide(promotion: readonly Observation[]): void
}

/** A policy with its place in a lineage. */
export interface Entry<Kind extends Policy = Policy> {
  readonly id: EventName
  readonly policy: Kind
}

export function enter<Kind extends Policy>(
  notebook: Notebook,
  lineage: string,
  policy: Kind,
  parent?: Entry,
): Entry<Kind> {
  const value = { ...policy, fingerprint: fingerprint(policy) }
  return { policy, id: notebook.candidate(value, { lineage, parents: parent ? [parent.id] : [] }) }
}

/** For the arms that have no gate: a score that is logged and decides nothing. */
export function logPromotionScore(
  notebook: Notebook,
  policy: Policy,
  promotion: readonly Observation[],
  tick: number,
): void {
  notebook.charge({ diagnosticPolicyEvaluations: promotion.length })
  notebook.metric({ promotionScore: meanReward(policy, promotion) }, { step: tick })
}
