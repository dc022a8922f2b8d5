// The common probes: every frozen model forecasts the same prescribed trajectory, and learns nothing from it.
import type { World, WorldContext, WorldHandle } from 'antelog'
import type { Action, Bed, Readings } from './actions.ts'
import { PROBE_HORIZONS, PROBE_SPACING, SEASON_STEPS } from './constants.ts'
import { type Model, predict } from './model.ts'
import { type Equipment, recordLayout, seasonOfSeed, sense } from './world.ts'

/**
 * Every kind of action, with about as much water as an average day takes. Its length shares no factor
 * with the spacing of the starts, so they meet different parts of it.
 */
const CYCLE = 'open open shade close hold close drain shade close hold open'.split(' ') as Action[]

export const REFERENCE_ACTIONS = Array.from(
  { length: SEASON_STEPS },
  (_, step) => CYCLE[step % CYCLE.length]!,
)

interface Probe {
  readonly action: Action
  /** At a start: the moisture expected at each horizon. It is committed before the first of those steps. */
  readonly forecast?: readonly number[]
}

export function referenceWorld(
  context: WorldContext<string, unknown, Equipment>,
): World<never, never, Probe, Readings, Readings> {
  const season = seasonOfSeed(context.seed)
  const forecasts = new Map<number, readonly number[]>()
  recordLayout(context, season)

  function rootMeanSquareError(horizon: number, place: number): number {
    let total = 0
    for (const [start, forecast] of forecasts) {
      const error = forecast[place]! - (season.beds[start + horizon]?.moisture ?? Number.NaN)
      total += error * error
    }
    return Math.sqrt(total / forecasts.size)
  }

  return {
    observe: () => sense(season, context.args),
    probe({ action, forecast }) {
      if (forecast) forecasts.set(season.beds.length - 1, forecast)
      season.step(action)
      return sense(season, context.args)
    },
    close() {
      const errors = PROBE_HORIZONS.map((horizon, place) => [
        `rmse${horizon}`,
        rootMeanSquareError(horizon, place),
      ])
      context.metric(Object.fromEntries(errors))
    },
  }
}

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
