// A season as a recorded world with five readings.
import { createRandom, type World, type WorldContext } from 'antelog'
import type { Action, Readings } from './actions.ts'
import { guard } from './guard.ts'
import { type Season, startSeason } from './season.ts'

/** What a control is fitted with. */
export interface Equipment {
  readonly reducedSensors?: boolean
  readonly guarded?: boolean
}

/** Only a guarded controller is ever told more than the readings: what was done in place of its action. */
export interface Consequence extends Readings {
  readonly replacedBy?: Action
}

export type MoistureWorld = World<Action, Consequence, never, never, Readings>
type Context = WorldContext<string, unknown, unknown>

/** The season depends on the seed alone, so a perturbed run pairs with the plain run of its seed. */
export function moistureWorld(context: WorldContext<string, unknown, Equipment>): MoistureWorld {
  return recordSeason(context, seasonOfSeed(context.seed, context.condition), context.args)
}

export function seasonOfSeed(seed: bigint, condition?: string): Season {
  return startSeason(createRandom(seed, 'season'), { condition })
}

export function recordSeason(context: Context, season: Season, equipment: Equipment): MoistureWorld {
  recordLayout(context, season)
  return {
    observe: () => sense(season, equipment),
    step(proposed) {
      const executed = equipment.guarded ? guard(season, proposed) : proposed
      season.step(executed)
      if (executed === proposed) return sense(season, equipment)
      context.annotate({ executed, privileged: true })
      return { ...sense(season, equipment), replacedBy: executed }
    },
    close() {
      if (context.condition === 'observation-delay') recordTruth(context, season)
      context.metric(season.report())
    },
  }
}

/** The mask is applied in the world, so the log holds exactly what the controller received. */
export function sense(season: Season, equipment: Equipment): Readings {
  return equipment.reducedSensors ? { ...season.read(), rain: null, heat: null } : season.read()
}

/** What a viewer needs to draw the season, and no controller receives. */
export function recordLayout(context: Context, { climates, weather }: Season): void {
  const [rain, heat] = [weather.map((step) => step.rain), weather.map((step) => step.heat)]
  context.metric({ layout: { ...climates, rain, heat } })
}

/** The true state at each step, for a season whose receipts do not show it. */
export function recordTruth(context: Context, { beds }: Season): void {
  const truth = {
    moisture: beds.map((bed) => bed.moisture),
    valve: beds.map((bed) => bed.valve),
    shade: beds.map((bed) => bed.shade),
  }
  context.metric({ truth })
}
