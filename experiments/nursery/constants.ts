// The constants of the three nursery studies.

/** The studies share this name, and so one record of which seeds are exposed. */
export const WORLD = 'conservatory-0.3'

// Fixed by the protocol.
export const SEASON_STEPS = 192
export const TRAINING_SEASONS = 8
/** The first step, counted from 0, under the changed climate. */
export const CHANGE_STEP = 96
export const VIABLE = { low: 0.35, high: 0.7 }
/** The guard may step in only where the next moisture would leave this range. */
export const GUARDED = { low: 0.18, high: 0.9 }
export const RECOVERY_STREAK = 8
export const INITIAL_NUDGE = 0.001
export const DELAY_STEPS = 2
export const PLAN_STEPS = 6
export const ARCHIVE_CAP = 32
/** A sequence is demonstrated where it brings moisture more than this much nearer to the target. */
export const DEMONSTRATED_GAIN = 0.025
export const PROBE_HORIZONS = [1, 4, 12]
export const PROBE_SPACING = 12
export const CHALLENGE = { generations: 4, mutations: 4, hardest: 0.2, easiest: 0.95, preferred: 0.65 }
export const IMAGE_SIZE = 64
export const LEARNER_LIMIT_SECONDS = 900

// The world: ours, worked out on development seeds. Rates are moisture per step.
export const TYPICAL_CLIMATE = { rainfall: 0.16, evaporation: 0.12, valveResponse: 0.09 }
/** A season's climate is the typical one with each rate multiplied by up to this, or divided by it. */
export const SEASON_SPREAD = 1.25
/** The same for the hidden change. */
export const CHANGE_SPREAD = 2
export const INITIAL_MOISTURE = { low: 0.4, high: 0.65 }
export const INITIAL_VALVE = 0.25
export const VALVE_INCREMENT = 0.25
/** The share of evaporation that goes on under shade. */
export const SHADED_EVAPORATION = 0.5
export const SEEPAGE = 0.01
export const DRAINAGE = 0.05
export const MOISTURE_NOISE = 0.012
export const SHOWERS = { startChance: 0.06, stopChance: 0.2, lightest: 0.3 }
export const HEAT = { mean: 0.55, swing: 0.35, daySteps: 32, noise: 0.05 }

// The controllers: ours too.
export const TARGET = (VIABLE.low + VIABLE.high) / 2
/** The authored prior: a coefficient for each of the model's features. Its signs are right and its sizes are not. */
export const PRIOR = {
  valve: 0.07,
  rain: 0.04,
  sun: -0.03,
  shadedSun: -0.02,
  drain: -0.03,
  wetness: 0,
  bias: 0,
}
/** Variances, in units of the variance of one observation's error. */
export const PRIOR_VARIANCE = 1
export const DRIFT_VARIANCE = 0.002
export const BEAM_WIDTH = 4
/** Beside the squared distance to the target: the weights of squared distance outside the viable range, and of the valve. */
export const PLAN_COST = { unviable: 8, water: 0.002 }
/** The threshold rule waters below `dry`, closes the valve above `wet`, and drains above `soaked`. */
export const THRESHOLDS = { dry: 0.45, wet: 0.55, soaked: 0.62 }

// The challenge generator: ours too.
export const MUTATION_SPREAD = 1.6
/** A capability is demonstrated where a frozen model keeps its case viable for this share of a season. */
export const CAPABLE_VIABILITY = 0.85
/** The most viability that a promotion may lose on any one of the gate's cases. */
export const TOLERATED_LOSS = 0.02
