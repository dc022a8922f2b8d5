// Chosen on development seeds, and the same for every arm.

/** A register holds one of the 17 elements of F_17. */
export const SYMBOL_COUNT = 17
export const START_PACKET: readonly number[] = [0, 15]
export const PARAMETER_CAP = 20_000

/** Layer widths. They give the treatment and the three recurrent controls nearly equal numbers of weights. */
export const WIDTHS = { hidden: 4, recurrentState: 3, adaptiveHidden: 3 }
export const MOST_PONDER_STEPS = 2
/** Cuts the thresholds into five cells, which is the most that four fixed probes can do. */
export const OPEN_LOOP_SCHEDULE: readonly number[] = [2, 5, 9, 12]

/** Outputs are multiplied by these to give logits, so that small weights can make sharp choices. */
export const GAINS = { halt: 30, address: 3 }
/** Standard deviations of the first weights. That of inner layers is divided by the root of their inputs. */
export const INITIAL_DEVIATIONS = { inner: 0.3, output: 0.02 }

/** The reward is 1 for a right answer, less this for each probe. Below 1/16, so that a probe can pay. */
export const PROBE_COST = 0.05

/** Rates, decays and spreads run from their first value to their last on a geometric path. */
export const TRAINING = {
  treesPerStep: 8,
  learningRate: [0.03, 0.003] as Span,
  /** Between these shares of training, the learning rate is phased in. */
  warmUp: [0, 0.15] as Span,
  weightDecay: [0.3, 0.02] as Span,
  baselineRate: 0.02,
  /** The training return is recorded, and restarts are ranked, as a mean over this many steps. */
  reportSteps: 100,
}

/** Noise in training. None of it depends on a threshold, or tells a controller what is right. */
export const EXPLORATION = {
  /** Standard deviations of the drawn probes and answers, and of the written symbols. */
  actionSpread: [1.2, 0.3] as Span,
  symbolSpread: [0.6, 0.4] as Span,
  /** How often an episode opens with a uniformly random probe, on top of its budget. */
  randomOpening: 0.7,
  /** How often the policy's copy of the last observation is a coin flip. The updater always gets the true one. */
  observationNoise: 0.75,
  /** Between these shares of training, the choice of when to halt passes from the budget to the controller. */
  haltRelease: [0.2, 0.45] as Span,
}

export type Span = readonly [first: number, last: number]
