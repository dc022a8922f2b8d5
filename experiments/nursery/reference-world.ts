// The world of the common probes: it follows the prescribed actions, and scores the forecasts committed on the way.
import type { World, WorldContext } from 'antelog'
import { rootMeanSquare } from '../shared/maths.ts'
import type { Action, Readings } from './actions.ts'
import { PROBE_HORIZONS } from './constants.ts'
import { type Equipment, recordLayout, seasonOfSeed, sense } from './world.ts'

export interface Probe {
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
    const errors = [...forecasts].map(
      ([start, forecast]) => forecast[place]! - (season.beds[start + horizon]?.moisture ?? Number.NaN),
    )
    return rootMeanSquare(errors)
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
