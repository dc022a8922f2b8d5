// The common probes: every frozen model forecasts the same prescribed trajectory, and learns nothing from it.

import { range, type WorldHandle } from 'antelog'
import type { Action, Bed, Readings } from './actions.ts'
import { PROBE_HORIZONS, PROBE_SPACING, SEASON_STEPS } from './constants.ts'
import { type Model, predict } from './model.ts'
import type { Probe } from './reference-world.ts'

/**
 * Every kind of action, with about as much water as an average day takes. Its length shares no factor
 * with the spacing of the starts, so they meet different parts of it.
 */
const CYCLE = 'open open shade close hold close drain shade close hold open'.split(' ') as Action[]

export const REFERENCE_ACTIONS = range(SEASON_STEPS).map((step) => CYCLE[step % CYCLE.length]!)

export async function forecastReference(
  world: WorldHandle<never, never, Probe, Readings, Readings>,
  model: Model,
): Promise<void> {
  let now = await world.observe()
  for (const [step, action] of REFERENCE_ACTIONS.entries()) {
    if (step % PROBE_SPACING !== 0) {
      now = await world.probe({ action })
      continue
    }
    const rollouts = PROBE_HORIZONS.map((horizon) => REFERENCE_ACTIONS.slice(step, step + horizon))
    const forecast = rollouts.map((actions) => rollOut(model, now, actions).moisture)
    now = await world.probe({ action, forecast }, { reserve: { predictedSteps: rollouts.flat().length } })
  }
}

function rollOut(model: Model, now: Readings, actions: readonly Action[]): Bed {
  return actions.reduce<Bed>((bed, action) => predict(model, bed, action, now), now)
}
