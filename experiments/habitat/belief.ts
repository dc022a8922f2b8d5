// What the carer believes: a bank of fault models, each with its own estimate of the water, weighted by fit.
import { exp, range } from 'antelog'
import { BANK, PHYSICS } from './constants.ts'
import {
  type Action,
  advance,
  type Coefficients,
  type Equipment,
  firstEquipment,
  type Health,
  operate,
  PARTS,
  type Part,
  type PerBed,
  type PerPart,
  partAt,
  type Sky,
  type Stations,
  SUPPLY,
  type Water,
} from './physics.ts'
import type { Reading } from './simulator.ts'

export interface Calibration {
  stations: Stations
  beds: PerBed<Coefficients>
}

export interface Estimate extends Water {
  weight: number
}

/** Plain data, so that it can be recorded and branched. It holds no plan. */
export interface Belief extends Calibration {
  tick: number
  equipment: Equipment
  sky: Sky
  /** In the order of `MODELS`. */
  estimates: Estimate[]
  /** Of the water at each station. */
  variances: PerPart<number>
  readingAges: PerPart<number>
  /** The tick of the last surprising reading. */
  surprisedAt: number | null
  /** The index of the accepted model. A change of it is a revision. */
  accepted: number
}

/** A model's index has one bit for each part that it takes to be broken, so the first is the sound habitat. */
export const MODELS: readonly Health[] = range(1 << PARTS.length).map(
  (index) => PARTS.map((part) => (index & (1 << part) ? BANK.brokenShare : 1)) as Health,
)

/** For each part, the pairs of models that differ in that part alone: the sound one, then the broken one. */
const PAIRS = PARTS.map((part) =>
  range(MODELS.length)
    .filter((index) => MODELS[index]![part] === 1)
    .map((index) => [index, index | (1 << part)] as const),
)

const READING_VARIANCE = PHYSICS.readingNoise * PHYSICS.readingNoise
export const IDEAL_MOISTURE = (PHYSICS.viable.low + PHYSICS.viable.high) / 2

export function firstBelief({ stations, beds }: Calibration): Belief {
  const variance = BANK.firstDoubt * BANK.firstDoubt
  return {
    stations,
    beds,
    tick: 0,
    equipment: firstEquipment(stations),
    sky: { heat: 1, rain: 0 },
    estimates: MODELS.map((_, index) => ({
      moisture: [IDEAL_MOISTURE, IDEAL_MOISTURE],
      tank: 1,
      weight: index === 0 ? 1 : 0,
    })),
    variances: [variance, variance, variance],
    readingAges: [0, 0, 0],
    surprisedAt: null,
    accepted: 0,
  }
}

/** Takes in one tick, at one transition for each model. Returns the reading's distance from the forecast. */
export function update(belief: Belief, action: Action, reading: Reading): number | undefined {
  belief.tick++
  belief.sky = { heat: reading.heat, rain: reading.rain }
  const mended = operate(belief.equipment, belief.stations, action)
  const { estimates } = belief
  for (const part of PARTS) {
    for (const [sound, broken] of PAIRS[part]!) {
      if (part === mended) moveWeight(estimates[broken]!, estimates[sound]!, 1)
      moveWeight(estimates[sound]!, estimates[broken]!, BANK.hazard)
    }
    belief.variances[part] += BANK.drift * BANK.drift
    belief.readingAges[part]++
  }
  estimates.forEach((estimate, index) => {
    advance(estimate, belief.equipment, belief.beds, MODELS[index]!, belief.sky)
  })
  const value = reading.moisture ?? reading.tank
  return value === undefined ? undefined : correct(belief, partAt(belief.stations, reading.position)!, value)
}

export function meanWater(estimates: readonly Estimate[]): Water {
  let [atA, atB, level] = [0, 0, 0]
  for (const { moisture, tank, weight } of estimates) {
    atA += weight * moisture[0]
    atB += weight * moisture[1]
    level += weight * tank
  }
  return { moisture: [atA, atB], tank: level }
}

export function suspectsMismatch({ tick, surprisedAt }: Belief): boolean {
  return surprisedAt !== null && tick - surprisedAt <= BANK.suspicionTicks
}

/** A part breaks or is mended: a share of one model's weight passes to another, and brings its water along. */
function moveWeight(from: Estimate, to: Estimate, share: number): void {
  const moved = share * from.weight
  if (moved === 0) return
  from.weight -= moved
  to.weight += moved
  const pull = moved / to.weight
  to.moisture[0] += pull * (from.moisture[0] - to.moisture[0])
  to.moisture[1] += pull * (from.moisture[1] - to.moisture[1])
  to.tank += pull * (from.tank - to.tank)
}

/** Weighs each model by the reading's likelihood, and moves its estimate by a Kalman gain. */
function correct(belief: Belief, station: Part, value: number): number {
  const errorOf = (water: Water): number =>
    value - (station === SUPPLY ? water.tank : water.moisture[station])
  const forecastError = errorOf(meanWater(belief.estimates))
  const variance = belief.variances[station] + READING_VARIANCE
  const gain = belief.variances[station] / variance
  if (Math.abs(forecastError) > BANK.surprise * Math.sqrt(variance)) belief.surprisedAt = belief.tick

  let total = 0
  for (const estimate of belief.estimates) {
    const error = errorOf(estimate)
    const likelihood = exp((-error * error) / (2 * variance))
    estimate.weight *= likelihood
    total += estimate.weight
    if (station === SUPPLY) estimate.tank += gain * error
    else estimate.moisture[station] += gain * error
  }
  belief.estimates.forEach((estimate, index) => {
    estimate.weight /= total
    if (estimate.weight > BANK.acceptance) belief.accepted = index
  })
  belief.variances[station] *= 1 - gain
  belief.readingAges[station] = 0
  return forecastError
}
