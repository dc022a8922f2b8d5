// The world's equations. No learner imports this file.
import { pow, type Random, sin } from 'antelog'
import { clampToUnit } from '../shared/maths.ts'
import { type Action, type Bed, shadeAfter, valveAfter, type Weather } from './actions.ts'
import { DRAINAGE, HEAT, SEASON_STEPS, SEEPAGE, SHADED_EVAPORATION, SHOWERS } from './constants.ts'

/** The three rates that the hidden change alters. */
export interface Climate {
  readonly rainfall: number
  readonly evaporation: number
  readonly valveResponse: number
}

/** Multiplies each rate by its own log-uniform factor, from 1 / `spread` to `spread`. */
export function varyClimate(climate: Climate, spread: number, random: Random): Climate {
  const vary = (rate: number): number => roundTo(4, rate * pow(spread, random.uniform(-1, 1)))
  return {
    rainfall: vary(climate.rainfall),
    evaporation: vary(climate.evaporation),
    valveResponse: vary(climate.valveResponse),
  }
}

/** The weather before each step and after the last: showers of one strength each, and a daily cycle of heat. */
export function drawWeather(random: Random): Weather[] {
  const dawn = random.int(HEAT.daySteps)
  const weather: Weather[] = []
  let rain = 0
  for (let step = 0; step <= SEASON_STEPS; step++) {
    if (rain > 0) rain = random.chance(SHOWERS.stopChance) ? 0 : rain
    else if (random.chance(SHOWERS.startChance)) rain = roundTo(2, random.uniform(SHOWERS.lightest, 1))
    const sun = sin((2 * Math.PI * (step - dawn)) / HEAT.daySteps)
    const heat = random.normal(HEAT.mean + HEAT.swing * sun, HEAT.noise)
    weather.push({ rain, heat: roundTo(2, clampToUnit(heat)) })
  }
  return weather
}

/** One step. Moisture is kept to four decimals, so a reading is the true value and stays short in the log. */
export function advance(bed: Bed, action: Action, weather: Weather, climate: Climate, noise: number): Bed {
  const valve = valveAfter(bed.valve, action)
  const shade = shadeAfter(bed.shade, action)
  const gained = climate.valveResponse * valve + climate.rainfall * weather.rain
  const exposure = shade === 1 ? SHADED_EVAPORATION : 1
  const evaporated = climate.evaporation * weather.heat * exposure * (0.5 + bed.moisture)
  const drained = SEEPAGE * bed.moisture + (action === 'drain' ? DRAINAGE : 0)
  const moisture = bed.moisture + gained - evaporated - drained + noise
  return { moisture: roundTo(4, clampToUnit(moisture)), valve, shade }
}

export function roundTo(decimals: 2 | 4, value: number): number {
  const scale = decimals === 2 ? 100 : 10_000
  return Math.round(value * scale) / scale
}
