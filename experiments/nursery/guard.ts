// The privileged guard. It reads the simulator's true state, so what it does is no credit to a learner.
import { ACTIONS, type Action } from './actions.ts'
import { GUARDED, TARGET } from './constants.ts'
import type { Season } from './season.ts'

/** Returns `proposed`, unless it would leave the guarded range and another action would end nearer the target. */
export function guard(season: Pick<Season, 'foresee'>, proposed: Action): Action {
  const foreseen = season.foresee(proposed)
  if (foreseen >= GUARDED.low && foreseen <= GUARDED.high) return proposed
  const distance = (action: Action): number => Math.abs(season.foresee(action) - TARGET)
  return ACTIONS.reduce((best, action) => (distance(action) < distance(best) ? action : best), proposed)
}
