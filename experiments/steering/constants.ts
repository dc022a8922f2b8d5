// The constants that a strategy may know. The control's hidden ones are in control.ts.

/** The wanted change at the middle of the selection, in levels of red, green and blue: a warmer colour. */
export const WANTED_TINT = [38, 12, -22] as const

/** Errors are relative to the size of the wanted change, so doing nothing has a target error of 1. */
export const GUARD = { targetError: 0.15, outsideError: 0.06 } as const

/** A probe, an undo, a move and an edit are each one command. */
export const BUDGET = { commands: 64, proposals: 8 } as const

/** One probe edit for each of the control's two knobs. */
export const PROBES = [
  [0.5, 0],
  [0, 0.5],
] as const

export const SOLVER = {
  /** Keeps the solution finite where a knob has no visible effect. In squared levels. */
  ridge: 1,
  largestAmount: 2,
  /** A proposal aims for at most this share of the outside limit, since rounding adds to it. */
  guardMargin: 0.9,
  /** What shrinks a proposal that is predicted to break the guard, and how often. */
  shrink: 0.8,
  shrinkAttempts: 12,
  /** No proposal is made for a smaller predicted fall in target error. */
  leastGain: 0.005,
} as const

export const ALIGNMENT = {
  /** 9 × 5 = 45 positions, 4 pixels apart, each judged on every fourth pixel of each axis. */
  coarse: { reachX: 16, reachY: 8, spacing: 4, stride: 4 },
  /** The spacings of two 3 × 3 refinements at full resolution. */
  refinements: [2, 1],
  /** Every position that the coarse search can end on: 39 × 23 = 897. */
  exhaustive: { reachX: 19, reachY: 11, spacing: 1, stride: 1 },
} as const
