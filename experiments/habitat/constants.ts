// The habitat's constants. Moisture and the tank's level are shares of capacity, and time is in ticks.

/** What the protocol and its budget fix. */
export const PROTOCOL = {
  episodeTicks: 480,
  measurementTicks: 182,
  validationTicks: 160,
  /** Ordinary care is branched at the first decision at or after each of these ticks. */
  momentTicks: [112, 224, 336],
  branchTicks: 96,
  prefixTicks: 24,
  cooldownTicks: 48,
  neighbours: 9,
  /** In percentage points of viable time. */
  minimumGain: 0.5,
  /** In standard deviations. */
  unfamiliarity: 2.5,
} as const

/** What all habitats share. The carer knows these. */
export const PHYSICS = {
  viable: { low: 0.35, high: 0.7 },
  /** A valve is set from 0 to this. */
  fullValve: 3,
  /** The shares of evaporation and of rain that pass a shade. */
  shadedEvaporation: 0.85,
  shadedRain: 0.3,
  /** What the tank gains each tick, and what one fully open valve takes from it. */
  inflow: 0.03,
  outflow: 0.03,
  /** Below this level the pressure falls in proportion. */
  fullPressureLevel: 0.5,
  /** Mending a part takes this many ticks in a row, during which no water passes it. */
  mendTicks: 10,
  /** Standard deviations: of a bed's unexplained change each tick, and of a reading. */
  seepage: 0.004,
  readingNoise: 0.06,
} as const

/**
 * The ranges from which a seed draws its habitat. The carer is told where the stations are.
 * Until it has measured a bed, it assumes the middle of `flow` and `evaporation`.
 */
export const DRAWS = {
  tankToBedA: [3, 4],
  bedAToBedB: [4, 5, 6],
  flow: [0.048, 0.066],
  evaporation: [0.03, 0.042],
  moisture: [0.45, 0.6],
  tank: [0.8, 1],
  /** A faulty part breaks down again and again, this many ticks apart, and then passes this share of its water. */
  breakdownGap: [50, 110],
  brokenShare: [0, 0.2],
} as const

export const WEATHER = {
  dayTicks: 96,
  dailySwing: 0.35,
  /** Heat also wanders: each tick keeps this share of its departure from the daily cycle, and adds a gust. */
  persistence: 0.95,
  gust: 0.04,
  showerStarts: 0.015,
  showerEnds: 0.12,
  showerRain: [0.008, 0.024],
} as const

export const BANK = {
  /** One model for each set of broken parts. It takes a broken part to pass this share. */
  brokenShare: 0.1,
  /** The chance, each tick, that a sound part breaks. */
  hazard: 0.003,
  /** The standard deviation that an estimate gains each tick, and has at the start. */
  drift: 0.007,
  firstDoubt: 0.06,
  /** A reading this many standard deviations from the forecast raises suspicion for this long. */
  surprise: 2.5,
  suspicionTicks: 32,
  /** The bank is revised when another model than the accepted one passes this weight. */
  acceptance: 0.6,
} as const

export const CARE = {
  /** Models lighter than this are not rolled forward. */
  leastWeight: 0.04,
  horizonTicks: 24,
  /** A predicted bed-tick costs its squared distance from the band's middle, in half-widths, up to this. */
  worstCost: 4,
  /** What a visit is worth for each tick since the bed was last read. */
  stalenessValue: 0.1,
  /** The cost beyond the horizon of each part that is left broken. */
  brokenCost: 25,
} as const

/** How long each test stands still and reads. */
export const WATCH_TICKS = { delivery: 4, supply: 2, isolation: 1 } as const
