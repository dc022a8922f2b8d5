// The one simulator, behind the three studies and both Gymnasium environments.

import type { Random } from 'antelog'
import { sum } from '../shared/maths.ts'
import { type Action, type Bed, isViable, type Weather, waterUsed } from './actions.ts'
import {
  CHANGE_SPREAD,
  CHANGE_STEP,
  DELAY_STEPS,
  INITIAL_MOISTURE,
  INITIAL_NUDGE,
  INITIAL_VALVE,
  MOISTURE_NOISE,
  RECOVERY_STREAK,
  SEASON_SPREAD,
  SEASON_STEPS,
  TYPICAL_CLIMATE,
} from './constants.ts'
import { advance, type Climate, drawWeather, roundTo, varyClimate } from './physics.ts'

export const PERTURBATIONS = ['wetter', 'drier', 'observation-delay', 'actuator-lag'] as const

export interface Climates {
  readonly before: Climate
  readonly after: Climate
}

export interface SeasonOptions {
  /** One of `PERTURBATIONS`. Any other condition leaves the season as it is. */
  readonly condition?: string
  /** By default they are drawn. */
  readonly climates?: Climates
}

/** The evaluator's view of a season, which no controller receives. */
export type Report = {
  readonly viability: number
  readonly water: number
  readonly recovery: number | null
}

export interface Season {
  readonly climates: Climates
  readonly weather: readonly Weather[]
  /** The true state before the first step, and after each step so far. */
  readonly beds: readonly Bed[]
  isOver(): boolean
  read(): Bed & Weather
  step(action: Action): void
  /** For reinforcement learning: 1 where the last step ended viable, and otherwise 0. */
  reward(): number
  /** The true next moisture, without its noise, if `action` took effect at once. */
  foresee(action: Action): number
  report(): Report
}

/** Every draw is made here, before any action, so all controllers meet the same season. */
export function startSeason(random: Random, options: SeasonOptions = {}): Season {
  const { condition, climates = drawClimates(random.stream('climate')) } = options
  const weather = drawWeather(random.stream('weather'))
  const noiseRandom = random.stream('noise')
  const noise = weather.map(() => noiseRandom.normal(0, MOISTURE_NOISE))
  const beds = [firstBed(random.stream('bed'), condition)]
  const readingDelay = condition === 'observation-delay' ? DELAY_STEPS : 0
  const pending = new Array<Action>(condition === 'actuator-lag' ? DELAY_STEPS : 0).fill('hold')

  function next(action: Action, disturbance: number): Bed {
    const step = beds.length - 1
    const climate = step < CHANGE_STEP ? climates.before : climates.after
    return advance(beds[step]!, action, weather[step]!, climate, disturbance)
  }

  const isOver = (): boolean => beds.length > SEASON_STEPS
  return {
    climates,
    weather,
    beds,
    isOver,
    read() {
      const step = Math.max(0, beds.length - 1 - readingDelay)
      const { moisture, valve, shade } = beds[step]!
      const { rain, heat } = weather[step]!
      return { moisture, valve, shade, rain, heat }
    },
    step(action) {
      if (isOver()) throw new RangeError(`the season ended after ${SEASON_STEPS} steps: start another`)
      pending.push(action)
      beds.push(next(pending.shift()!, noise[beds.length - 1]!))
    },
    reward: () => (beds.length > 1 && isViable(beds.at(-1)!.moisture) ? 1 : 0),
    foresee: (action) => next(action, 0).moisture,
    report: () => evaluate(beds.slice(1)),
  }
}

function drawClimates(random: Random): Climates {
  const before = varyClimate(TYPICAL_CLIMATE, SEASON_SPREAD, random)
  return { before, after: varyClimate(before, CHANGE_SPREAD, random) }
}

function firstBed(random: Random, condition: string | undefined): Bed {
  let moisture = roundTo(4, random.uniform(INITIAL_MOISTURE.low, INITIAL_MOISTURE.high))
  if (condition === 'wetter') moisture += INITIAL_NUDGE
  if (condition === 'drier') moisture -= INITIAL_NUDGE
  return { moisture: roundTo(4, moisture), valve: INITIAL_VALVE, shade: 0 }
}

/** `outcomes` holds the state after each step. A step that was never taken counts as not viable. */
function evaluate(outcomes: readonly Bed[]): Report {
  const viable = outcomes.map((bed) => isViable(bed.moisture))
  return {
    viability: viable.filter(Boolean).length / SEASON_STEPS,
    water: sum(outcomes.map(waterUsed)),
    recovery: stepsToRecover(viable.slice(CHANGE_STEP)),
  }
}

/** The steps until eight viable readings in a row: 8 at the least, and null where that never comes. */
export function stepsToRecover(viableAfterChange: readonly boolean[]): number | null {
  let streak = 0
  for (const [index, viable] of viableAfterChange.entries()) {
    streak = viable ? streak + 1 : 0
    if (streak === RECOVERY_STREAK) return index + 1
  }
  return null
}
