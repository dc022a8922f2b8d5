// The constants of the maze and of its curriculum.

/** What each trial, training room and witness may spend. */
export const TRIAL_CAP = { actions: 180, searchTransitions: 30_000 } as const

export const ROOMS = {
  widths: [15, 17, 19],
  heights: [11, 13],
  passages: [2, 3],
  /** The chance of an obstacle on each cell that could hold one. */
  obstacleDensity: 0.08,
  /** How many cells a plate lies before its passage. */
  plateDistances: [3, 4],
  /** Each seed draws one of these for all its timed gates. */
  openTicks: [6, 7, 8, 9, 10],
  paints: ['amber', 'teal', 'violet'],
} as const

export const LEARNER = {
  /** A gate that is still open this long after its plate was pressed is taken to be latched. */
  patienceTicks: 12,
  /** A search keeps a crate within this many steps of its plate. */
  crateRange: 3,
} as const

export const CURRICULUM = {
  generations: 6,
  /** A room is admitted where a learner solves it in this many actions, and its profile is this novel. */
  fewestActions: 12,
  mostActions: 150,
  leastNovelty: 0.08,
  /** A resident that solves a room within this many actions needs no donor. */
  easyActions: 28,
  donors: 2,
  /** The chance that a gene differs from the parent's. */
  mutationChance: 0.5,
  obstacleDensities: [0, 0.08, 0.16, 0.3],
  roomSeeds: 1_000_000,
} as const
