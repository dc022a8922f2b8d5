// A linear model of the control, built from two probe edits. It is all that a strategy knows of the control.
import { clamp, solveNormalEquations } from '../shared/maths.ts'
import { PROBES, SOLVER } from './constants.ts'
import type { Amounts } from './control.ts'
import {
  CHANNELS,
  clampLevel,
  type Image,
  type Patch,
  type Point,
  type Rectangle,
  withPatch,
} from './image.ts'
import { type Errors, errorsOf, sumSquares, type Task } from './task.ts'

/** The measured change of each level for an amount of 1 of each knob. It is 0 outside `area`. */
export interface Response {
  readonly area: Rectangle
  readonly first: Float64Array
  readonly second: Float64Array
}

/** Predictions of one edit to one image, with the response imagined `shift` pixels from where it was measured. */
export interface Model {
  /** The amounts that leave the least squared error, inside and outside together. */
  solve(shift: Point): Amounts
  predict(shift: Point, amounts: Amounts): Errors
}

/** Counts predicted pixel-channel values. */
export interface Meter {
  predictedValues: number
}

export function measureResponse(image: Image, patches: readonly Patch[]): Response {
  const [first, second] = patches.map((patch, knob) => {
    const probed = withPatch(image, patch).pixels
    const amount = PROBES[knob]![knob]!
    return new Float64Array(probed).map((level, index) => (level - image.pixels[index]!) / amount)
  })
  const x = Math.min(...patches.map((patch) => patch.x))
  const y = Math.min(...patches.map((patch) => patch.y))
  const changed = patches.filter((patch) => patch.width > 0)
  const width = Math.max(0, ...changed.map((patch) => patch.x + patch.width - x))
  const height = Math.max(0, ...changed.map((patch) => patch.y + patch.height - y))
  return { area: { x, y, width, height }, first: first!, second: second! }
}

/** The model looks at every `stride`-th pixel of each axis. */
export function createModel(
  task: Task,
  image: Image,
  response: Response,
  stride: number,
  meter: Meter,
): Model {
  const { area, first, second } = response
  const [levels, target] = [image.pixels, task.target.pixels]
  const present = sumSquares(task, image, stride)
  const onGrid = (start: number): number => Math.ceil(Math.max(0, start) / stride) * stride

  /** The pixels that the shifted response covers. */
  function covered(shift: Point): number[] {
    const right = Math.min(image.width, area.x + area.width + shift.x)
    const bottom = Math.min(image.height, area.y + area.height + shift.y)
    const pixels: number[] = []
    for (let y = onGrid(area.y + shift.y); y < bottom; y += stride)
      for (let x = onGrid(area.x + shift.x); x < right; x += stride) pixels.push(y * image.width + x)
    return pixels
  }

  /** From the index of a level to the index at which its response was measured. */
  function offsetOf(shift: Point): number {
    return -(shift.y * image.width + shift.x) * CHANNELS
  }

  return {
    solve(shift) {
      const offset = offsetOf(shift)
      let firstSquared: number = SOLVER.ridge
      let secondSquared: number = SOLVER.ridge
      let [crossed, firstFit, secondFit] = [0, 0, 0]
      for (const pixel of covered(shift))
        for (let index = pixel * CHANNELS; index < (pixel + 1) * CHANNELS; index++) {
          const byFirst = first[index + offset]!
          const bySecond = second[index + offset]!
          const needed = target[index]! - levels[index]!
          firstSquared += byFirst * byFirst
          secondSquared += bySecond * bySecond
          crossed += byFirst * bySecond
          firstFit += byFirst * needed
          secondFit += bySecond * needed
        }
      const amounts = solveNormalEquations({ firstSquared, secondSquared, crossed, firstFit, secondFit })
      return [limitAmount(amounts[0]), limitAmount(amounts[1])]
    },

    predict(shift, [firstAmount, secondAmount]) {
      const offset = offsetOf(shift)
      const pixels = covered(shift)
      let { inside, outside } = present
      for (const pixel of pixels) {
        let growth = 0
        for (let index = pixel * CHANNELS; index < (pixel + 1) * CHANNELS; index++) {
          const change = firstAmount * first[index + offset]! + secondAmount * second[index + offset]!
          const missBefore = levels[index]! - target[index]!
          const missAfter = clampLevel(levels[index]! + change) - target[index]!
          growth += missAfter * missAfter - missBefore * missBefore
        }
        if (task.mask[pixel]) inside += growth
        else outside += growth
      }
      meter.predictedValues += pixels.length * CHANNELS
      return errorsOf({ inside, outside, wanted: present.wanted })
    },
  }
}

function limitAmount(amount: number): number {
  return clamp(amount, -SOLVER.largestAmount, SOLVER.largestAmount)
}
