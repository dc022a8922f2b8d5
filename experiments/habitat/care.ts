// Ensemble care: roll each possible visit forward in the likely models, and take the cheapest.

import { range } from 'antelog'
import { dot, sum } from '../shared/maths.ts'
import { type Belief, IDEAL_MOISTURE, MODELS } from './belief.ts'
import { CARE, PHYSICS } from './constants.ts'
import {
  type Action,
  advance,
  copyEquipment,
  copyWater,
  type Health,
  operate,
  PARTS,
  type Part,
  positionOf,
  SUPPLY,
  type Water,
  walk,
} from './physics.ts'

export interface Scenario {
  health: Health
  water: Water
  weight: number
}

/** A macro choice: walk to a bed and set its valve and shade, mend a part, or stay for a tick. */
export interface Visit {
  actions: Action[]
  /** The predicted cost in each scenario, less the worth of a fresh reading. */
  costs: number[]
}

/** Counts the model transitions that planning takes. */
export interface Effort {
  modelTransitions: number
}

const HALF_BAND = (PHYSICS.viable.high - PHYSICS.viable.low) / 2
const VALVE_SETTINGS = range(PHYSICS.fullValve + 1)

export function likelyScenarios({ estimates }: Belief): Scenario[] {
  const likely = estimates
    .map((estimate, index) => ({ health: MODELS[index]!, water: estimate, weight: estimate.weight }))
    .filter(({ weight }) => weight >= CARE.leastWeight)
  const total = sum(likely.map(({ weight }) => weight))
  for (const scenario of likely) scenario.weight /= total
  return likely
}

/** The cost of `actions` and then of leaving things alone, under an unchanging sky. */
export function predictCost(belief: Belief, scenario: Scenario, actions: Action[], effort: Effort): number {
  const water = copyWater(scenario.water)
  const equipment = copyEquipment(belief.equipment)
  const health: Health = [...scenario.health]
  const sky = { heat: belief.sky.heat, rain: 0 }
  let cost = 0
  for (let tick = 0; tick < CARE.horizonTicks; tick++) {
    const mended = operate(equipment, belief.stations, actions[tick] ?? 'wait')
    if (mended !== undefined) health[mended] = 1
    advance(water, equipment, belief.beds, health, sky)
    cost += costOf(water.moisture[0]) + costOf(water.moisture[1])
  }
  effort.modelTransitions += CARE.horizonTicks
  return cost + CARE.brokenCost * health.filter((share) => share < 1).length
}

export function appraiseVisits(belief: Belief, scenarios: Scenario[], effort: Effort): Visit[] {
  return PARTS.flatMap((part) =>
    visitsTo(belief, part).map((actions) => {
      const freshness = part === SUPPLY ? 0 : CARE.stalenessValue * belief.readingAges[part]
      const costs = scenarios.map((scenario) => predictCost(belief, scenario, actions, effort) - freshness)
      return { actions, costs }
    }),
  )
}

/** The visit with the least weighted cost. The weights need not add up to 1. */
export function cheapest(visits: Visit[], weights: number[]): { actions: Action[]; cost: number } {
  let best = { actions: [] as Action[], cost: Infinity }
  for (const { actions, costs } of visits) {
    const cost = dot(weights, costs)
    if (cost < best.cost) best = { actions, cost }
  }
  return best
}

export function chooseCare(
  belief: Belief,
  effort: Effort,
  scenarios: Scenario[] = likelyScenarios(belief),
): Action[] {
  const weights = scenarios.map(({ weight }) => weight)
  const { actions } = cheapest(appraiseVisits(belief, scenarios, effort), weights)
  // Mending is costly, so the carer looks at the station and decides again before it begins.
  const journeyTicks = actions.indexOf('mend')
  return journeyTicks > 0 ? actions.slice(0, journeyTicks) : actions
}

function visitsTo({ equipment, stations }: Belief, part: Part): Action[][] {
  const journey = walk(equipment.position, positionOf(stations, part))
  const mending = [...journey, ...Array<Action>(PHYSICS.mendTicks).fill('mend')]
  if (part === SUPPLY) return [mending]
  const toggle: Action = equipment.shades[part] ? 'shade-off' : 'shade-on'
  const settings = VALVE_SETTINGS.flatMap((valve): Action[][] => {
    const actions: Action[] = valve === equipment.valves[part] ? journey : [...journey, `valve-${valve}`]
    return [actions.length > 0 ? actions : ['wait'], [...actions, toggle]]
  })
  return [...settings, mending]
}

function costOf(moisture: number): number {
  const distance = (moisture - IDEAL_MOISTURE) / HALF_BAND
  return Math.min(CARE.worstCost, distance * distance)
}
