import type { Phase, Plan } from '../../events/plan.ts'
import { isHeldOut } from '../schedule.ts'
import { isReservedMetric } from '../tally.ts'
import { childrenOf, type Expression, type Match } from './syntax.ts'

/** The first metric that would be read over held-out phases and others alike, with no word of `phase` around it. */
export function findPooledValue(part: Expression, plan: Plan, phases = plan.phases): Expression | undefined {
  const labels = 'selector' in part ? part.selector.map(({ label }) => label) : 'by' in part ? part.by : []
  if (labels.includes('phase')) return undefined
  // What the ledger counts, such as spending, is rightly added up over all phases.
  if (part.kind === 'value' && !isReservedMetric(part.name))
    return new Set(phases.map((phase) => isHeldOut(plan, phase))).size > 1 ? part : undefined
  const left =
    part.kind === 'select'
      ? phases.filter((phase) => part.selector.every((match) => mayMatch(phase, match)))
      : phases
  return childrenOf(part).flatMap((child) => findPooledValue(child, plan, left) ?? [])[0]
}

function mayMatch({ arms, conditions }: Phase, { label, values, negated }: Match): boolean {
  if (label !== 'arm' && label !== 'condition') return true
  const own = label === 'arm' ? arms : conditions
  return own.length === 0 ? negated : own.some((value) => values.includes(value) !== negated)
}
