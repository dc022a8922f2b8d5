// The three strategies. They differ only in where they put the control.
import { ALIGNMENT } from './constants.ts'
import type { Point } from './image.ts'
import type { Model } from './model.ts'
import { type Errors, meetsGuard } from './task.ts'

export const IN_PLACE: Point = { x: 0, y: 0 }

export interface Alignment {
  readonly position: Point
  /** How many positions the search judged. */
  readonly positions: number
}

type ModelAt = (stride: number) => Model

interface Grid {
  readonly reachX: number
  readonly reachY: number
  readonly spacing: number
}

function bestErrors(model: Model, position: Point): Errors {
  return model.predict(position, model.solve(position))
}

/** The position with the least predicted squared error. Of equals it takes the nearest to the grid's middle. */
function searchGrid(model: Model, from: Alignment, { reachX, reachY, spacing }: Grid): Alignment {
  let best = { position: from.position, error: Number.POSITIVE_INFINITY, distance: 0 }
  let { positions } = from
  for (let down = -reachY; down <= reachY; down += spacing)
    for (let across = -reachX; across <= reachX; across += spacing) {
      const position = { x: from.position.x + across, y: from.position.y + down }
      const { targetError, outsideError } = bestErrors(model, position)
      const error = targetError * targetError + outsideError * outsideError
      const distance = Math.abs(across) + Math.abs(down)
      if (error < best.error || (error === best.error && distance < best.distance))
        best = { position, error, distance }
      positions++
    }
  return { position: best.position, positions }
}

const UNMOVED: Alignment = { position: IN_PLACE, positions: 0 }

function coarse(modelAt: ModelAt): Alignment {
  const fine = modelAt(1)
  if (meetsGuard(bestErrors(fine, IN_PLACE))) return UNMOVED
  let alignment = searchGrid(modelAt(ALIGNMENT.coarse.stride), UNMOVED, ALIGNMENT.coarse)
  for (const spacing of ALIGNMENT.refinements)
    alignment = searchGrid(fine, alignment, { reachX: spacing, reachY: spacing, spacing })
  return alignment
}

function exhaustive(modelAt: ModelAt): Alignment {
  return searchGrid(modelAt(ALIGNMENT.exhaustive.stride), UNMOVED, ALIGNMENT.exhaustive)
}

function fixed(): Alignment {
  return UNMOVED
}

export const STRATEGIES = { coarse, exhaustive, fixed }
export type Strategy = keyof typeof STRATEGIES
