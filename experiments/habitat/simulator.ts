// The true habitat: what a seed draws, and how it changes. Only worlds import this file's functions.
import { createRandom, type Random, range, sin } from 'antelog'
import { clampToUnit } from '../shared/maths.ts'
import { DRAWS, PHYSICS, PROTOCOL, WEATHER } from './constants.ts'
import {
  type Action,
  advance,
  BEDS,
  type Coefficients,
  type Equipment,
  firstEquipment,
  type Health,
  operate,
  type Part,
  type PerBed,
  partAt,
  type Sky,
  type Stations,
  SUPPLY,
  type Water,
} from './physics.ts'

export const CONDITIONS = ['no-fault', 'delivery-a', 'delivery-b', 'supply', 'compound'] as const
export type Condition = (typeof CONDITIONS)[number]

/** Calibration meets the same beds as care, in other weather. */
export type Season = 'calibration' | 'care'

/** From `tick` on, and until it is mended, the part passes only `share` of its water. */
export interface Breakdown {
  part: Part
  tick: number
  share: number
}

export interface Habitat {
  seed: string
  season: Season
  stations: Stations
  beds: PerBed<Coefficients>
  breakdowns: Breakdown[]
  tick: number
  health: Health
  water: Water
  equipment: Equipment
}

/** Everything that chance does in one tick. */
export interface Weather extends Sky {
  seepage: PerBed<number>
  readingError: number
}

/** What the carer senses after a tick: the sky, and the station at which it stands. */
export interface Reading extends Sky {
  position: number
  moisture?: number
  valve?: number
  shade?: boolean
  tank?: number
}

export function drawHabitat(seed: bigint, condition: Condition | '', season: Season): Habitat {
  const random = createRandom(seed, 'habitat')
  const bedA = random.pick(DRAWS.tankToBedA)
  const stations: Stations = [bedA, bedA + random.pick(DRAWS.bedAToBedB)]
  const drawBed = (): Coefficients => ({
    flow: random.uniform(...DRAWS.flow),
    evaporation: random.uniform(...DRAWS.evaporation),
  })
  return {
    seed: String(seed),
    season,
    stations,
    beds: [drawBed(), drawBed()],
    breakdowns: drawBreakdowns(random.stream('breakdowns'), condition),
    tick: 0,
    health: [1, 1, 1],
    water: {
      moisture: [random.uniform(...DRAWS.moisture), random.uniform(...DRAWS.moisture)],
      tank: random.uniform(...DRAWS.tank),
    },
    equipment: firstEquipment(stations),
  }
}

/** A compound is this seed's supply fault together with one of its delivery faults. */
function drawBreakdowns(random: Random, condition: Condition | ''): Breakdown[] {
  const faultyParts: Record<Condition, Part[]> = {
    'no-fault': [],
    'delivery-a': [0],
    'delivery-b': [1],
    supply: [SUPPLY],
    compound: [random.pick(BEDS), SUPPLY],
  }
  const breakdowns: Breakdown[] = []
  for (const part of faultyParts[condition || 'no-fault']) {
    const draws = random.stream(part)
    const drawGap = (): number => Math.round(draws.uniform(...DRAWS.breakdownGap))
    for (let tick = drawGap(); tick < PROTOCOL.episodeTicks; tick += drawGap())
      breakdowns.push({ part, tick, share: draws.uniform(...DRAWS.brokenShare) })
  }
  return breakdowns
}

/** The whole schedule is drawn beforehand, so nothing that the carer does can change it. */
export function drawWeather({ seed, season }: Habitat): Weather[] {
  const random = createRandom(seed, `weather/${season}`)
  const dawn = random.next()
  let wander = 0
  let rain = 0
  return range(PROTOCOL.episodeTicks).map((tick) => {
    wander = WEATHER.persistence * wander + random.normal(0, WEATHER.gust)
    if (rain > 0) rain = random.chance(WEATHER.showerEnds) ? 0 : rain
    else if (random.chance(WEATHER.showerStarts)) rain = random.uniform(...WEATHER.showerRain)
    const daily = WEATHER.dailySwing * sin(2 * Math.PI * (dawn + tick / WEATHER.dayTicks))
    return {
      heat: toThousandths(Math.max(0, 1 + daily + wander)),
      rain: toThousandths(rain),
      seepage: [random.normal(0, PHYSICS.seepage), random.normal(0, PHYSICS.seepage)],
      readingError: random.normal(0, PHYSICS.readingNoise),
    }
  })
}

export function simulateTick(habitat: Habitat, weather: Weather, action: Action): Reading {
  const { water, equipment, stations, health } = habitat
  const mended = operate(equipment, stations, action)
  if (mended !== undefined) health[mended] = 1
  for (const { part, tick, share } of habitat.breakdowns) if (tick === habitat.tick) health[part] = share
  advance(water, equipment, habitat.beds, health, weather)
  for (const bed of BEDS) water.moisture[bed] = clampToUnit(water.moisture[bed] + weather.seepage[bed])
  habitat.tick++

  const reading: Reading = { heat: weather.heat, rain: weather.rain, position: equipment.position }
  const measure = (truth: number): number => toThousandths(clampToUnit(truth + weather.readingError))
  const part = partAt(stations, equipment.position)
  if (part === SUPPLY) reading.tank = measure(water.tank)
  else if (part !== undefined) {
    reading.moisture = measure(water.moisture[part])
    reading.valve = equipment.valves[part]
    reading.shade = equipment.shades[part]
  }
  return reading
}

function toThousandths(value: number): number {
  return Math.round(value * 1000) / 1000
}
