import type { Action, Bed } from './actions.ts'
import { THRESHOLDS } from './constants.ts'

/** The authored rule, which has no model and learns nothing. */
export function thresholdRule({ moisture, valve, shade }: Bed): Action {
  if (moisture < THRESHOLDS.dry) {
    if (valve < 1) return 'open'
    return shade === 0 ? 'shade' : 'hold'
  }
  if (moisture <= THRESHOLDS.wet) return 'hold'
  if (valve > 0) return 'close'
  if (moisture > THRESHOLDS.soaked) return 'drain'
  return shade === 1 ? 'shade' : 'hold'
}
