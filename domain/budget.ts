import * as E from 'fp-ts/lib/Either.js'
import type { Cost } from '../events/fields.ts'
import { HOLDS, RULE, type Ruling } from './ruling.ts'
import type { Tally } from './tally.ts'

/** A run's budget or an episode's cap, with what has been spent under it. */
export interface Allowance {
  readonly of: 'run' | 'episode'
  readonly limit: Cost
  readonly tally: Tally
}

export const BUILT_IN_UNITS = ['actions', 'probes']

const IMPLIED: Record<'commit' | 'probe', Cost> = { commit: { actions: 1 }, probe: { probes: 1 } }

/** What a commit or a probe is charged before its answer, and keeps if none comes. */
export function reserveOf(type: 'commit' | 'probe', reserve: Cost | undefined): Cost {
  return reserve ? { ...IMPLIED[type], ...reserve } : IMPLIED[type]
}

/** What a receipt's `cost` adds to, or takes off, the reserve that it replaces. */
export function settlementOf(reserve: Cost, cost: Cost): Cost {
  return Object.fromEntries(
    Object.entries(cost).map(([unit, count]) => [unit, count - amountOf(reserve, unit, 0)]),
  )
}

export function remainingOf({ limit, tally }: Allowance, unit: string): number {
  return amountOf(limit, unit, Number.POSITIVE_INFINITY) - (tally.spent.get(unit) ?? 0)
}

export function checkCost(allowance: Allowance, cost: Cost): Ruling {
  for (const unit in cost) {
    const remaining = remainingOf(allowance, unit)
    if (cost[unit]! <= remaining) continue
    const limit = `the ${allowance.of === 'run' ? "run's budget" : "episode's cap"} of ${allowance.limit[unit]} ${unit}`
    const cause = `it costs ${cost[unit]} with ${Math.max(0, remaining)} left of ${limit}`
    return E.left({ rule: RULE.plan, cause, exhausts: allowance.of })
  }
  return HOLDS
}

/** A cost that only the answer reveals can pass the limit. It is recorded, and nothing more may be spent. */
export function checkNotOverdrawn(allowance: Allowance): Ruling {
  for (const unit in allowance.limit) {
    const excess = -remainingOf(allowance, unit)
    if (excess <= 0) continue
    const cause = `the ${allowance.of} has spent ${excess} more than its limit of ${allowance.limit[unit]} ${unit}`
    return E.left({ rule: RULE.plan, cause, exhausts: allowance.of })
  }
  return HOLDS
}

function amountOf(cost: Cost, unit: string, otherwise: number): number {
  return Object.hasOwn(cost, unit) ? cost[unit]! : otherwise
}
