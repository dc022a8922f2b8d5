// The challenge generator's worlds: a climate and a named draw of weather.
import { createRandom, type WorldContext } from 'antelog'
import { TYPICAL_CLIMATE } from './constants.ts'
import type { Climate } from './physics.ts'
import { type Climates, startSeason } from './season.ts'
import { type MoistureWorld, recordSeason } from './world.ts'

export interface Challenge extends Climates {
  /** A challenge meets the same weather whenever it is tried, in both versions. */
  readonly name: string
}

export function challengeWorld(context: WorldContext<string, unknown, Challenge>): MoistureWorld {
  const { name, ...climates } = context.args
  return recordSeason(context, startSeason(createRandom(context.seed, `challenge/${name}`), { climates }), {})
}

/** A typical first half, and then a change to these rates. */
function changeTo(name: string, change: Partial<Climate>): Challenge {
  return { name, before: TYPICAL_CLIMATE, after: { ...TYPICAL_CLIMATE, ...change } }
}

export const FOUNDING_CHALLENGE = changeTo('founding', { evaporation: 0.15, valveResponse: 0.08 })

/** The capabilities that are reported. They are exposed: this study's world was worked out with them in view. */
export const REPORTING_CASES = [
  changeTo('temperate', {}),
  changeTo('drought', { rainfall: 0.05, evaporation: 0.2 }),
  changeTo('monsoon', { rainfall: 0.3, evaporation: 0.07 }),
  changeTo('weak-valve', { valveResponse: 0.04 }),
  changeTo('strong-valve', { valveResponse: 0.25 }),
]

/** What the regression gate tries. None is a reporting case. */
export const GATE_CASES = [
  changeTo('mild', { rainfall: 0.12, evaporation: 0.1 }),
  changeTo('heatwave', { evaporation: 0.18 }),
  changeTo('downpours', { rainfall: 0.25 }),
  changeTo('clogged', { rainfall: 0.1, valveResponse: 0.055 }),
  changeTo('surging', { evaporation: 0.09, valveResponse: 0.18 }),
]
