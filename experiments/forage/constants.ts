// The constants that the agents may know. The hidden ones are in ecology.ts.
// Cues, yields and energy are whole hundredths, so that sums of them are exact.
export const HUNDRED = 100

export const FORAGERS = 18
export const PHASE_TICKS = 96
export const MISSION_TICKS = 4 * PHASE_TICKS

/** The station stands at (0, 0). */
export const SITES = [
  { name: 'grove', x: 30, y: 0 },
  { name: 'marsh', x: -24, y: 32 },
  { name: 'ridge', x: -14, y: -48 },
] as const
const DISTANCE_PER_TICK = 10
export const HANDLING_TICKS = 2
/** One way, for each site. */
export const TRAVEL_TICKS = SITES.map(({ x, y }) => {
  const distance = Math.sqrt(x * x + y * y)
  return Math.ceil(distance / DISTANCE_PER_TICK)
})
/** What the route rule takes off a site's predicted quality for each tick of the way there and back. */
export const ROUTE_PENALTY_PER_TICK = 0.02

export const CUES = ['sun', 'rain', 'wind'] as const

/** Batteries are never recharged. Probes draw on the station's energy, and not on a battery. */
export const ENERGY = { battery: 800, travelTick: 2, toxicHarvest: 25, probe: 4 } as const

export const CALIBRATION = {
  everyTicks: 24,
  lostTicks: 2,
  /** Observations in each sample. One observation probes every site. */
  observations: { fitting: 12, promotion: 6 },
} as const

export const SEARCH = {
  /** The incumbent is one of them. */
  candidates: 16,
  mutatedEntries: 3,
  mutationStep: 0.8,
  /** Both search arms keep every weight within plus or minus this. */
  weightLimit: 1,
  bankedPerBucket: 24,
  rehearsedPerBucket: 4,
} as const

export const GATE = { minimumGain: 0.005, maximumLoss: 0.1 } as const

/** What a new observation leaves of the older evidence in its bucket. */
export const MEMORY_DECAY = 0.85

/** For each site: a bias, then a weight for each cue. It favours the grove, which pays best in ecology A. */
export const INITIAL_WEIGHTS: readonly number[] = [0.5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
