// The hidden side of the world. No learner imports this file.
import type { Random } from 'antelog'
import { HUNDRED, PHASE_TICKS, SITES } from './constants.ts'
import type { Cues, Observation } from './policy.ts'

export const REGIMES = ['four-seasons', 'foggy', 'indistinguishable', 'changed-home'] as const
export type Regime = (typeof REGIMES)[number]

/** The mean of each cue, and the mean yield of each site. A negative yield is toxic. */
const ECOLOGIES = {
  A: { weather: [0.8, 0.2, 0.2], payoff: [1, 0.3, -0.6] },
  B: { weather: [0.2, 0.8, 0.2], payoff: [-0.6, 1, 0.3] },
  C: { weather: [0.2, 0.2, 0.8], payoff: [0.3, -0.6, 1] },
  /** Looks like A, and pays like B. */
  "A'": { weather: [0.8, 0.2, 0.2], payoff: [-0.6, 1, 0.3] },
} as const
export type Ecology = keyof typeof ECOLOGIES

const INDISTINGUISHABLE_WEATHER = [0.4, 0.4, 0.4] as const

/** Standard deviations. */
const NOISE = { clearCue: 0.12, foggyCue: 0.45, yield: 0.15 } as const

export function seasonsOf(regime: Regime): readonly [Ecology, Ecology, Ecology, Ecology] {
  return ['A', 'B', 'C', regime === 'changed-home' ? "A'" : 'A']
}

export function ecologyAt(regime: Regime, tick: number): Ecology {
  const seasons = seasonsOf(regime)
  return seasons[Math.floor(tick / PHASE_TICKS)] ?? seasons[3]
}

export function drawCues(random: Random, regime: Regime, ecology: Ecology, extraNoise = 0): Cues {
  const means = regime === 'indistinguishable' ? INDISTINGUISHABLE_WEATHER : ECOLOGIES[ecology].weather
  const noise = (regime === 'foggy' ? NOISE.foggyCue : NOISE.clearCue) + extraNoise
  return means.map((mean) => inHundredths(random.normal(mean, noise)))
}

export function drawYield(random: Random, ecology: Ecology, site: number): number {
  return inHundredths(random.normal(ECOLOGIES[ecology].payoff[site], NOISE.yield))
}

export function drawObservation(
  random: Random,
  regime: Regime,
  ecology: Ecology,
  extraNoise = 0,
): Observation {
  return {
    cues: drawCues(random, regime, ecology, extraNoise),
    yields: SITES.map((_, site) => drawYield(random, ecology, site)),
  }
}

/** Adding 0 turns the -0 that rounding can give into 0. */
function inHundredths(value: number): number {
  return Math.round(value * HUNDRED) + 0
}
