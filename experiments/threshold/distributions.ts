// How a network's outputs become choices. A distribution knows the slope of its own log-probabilities.

import { exp } from 'antelog'
import { clamp, indexOfLargest, sum } from '../shared/maths.ts'
import { GAINS } from './constants.ts'
import { type Signal, zeros } from './tape.ts'
import { WORLD_COUNT } from './task.ts'

export interface Distribution {
  readonly chances: readonly number[]
  /** Adds `weight` times the slope of the log-probability of `choice` to the outputs that it came from. */
  reinforce(choice: number, weight: number): void
}

const HALF_RANGE = (WORLD_COUNT - 1) / 2

/** Networks read and write probes, answers and symbols on one scale, on which 0 is -1 and 15 is 1. */
export function toUnits(position: number): number {
  return position / HALF_RANGE - 1
}

function toPosition(units: number): number {
  return (units + 1) * HALF_RANGE
}

/** The likeliest choice of a `bell`. */
export function nearest(units: number, count: number): number {
  return clamp(Math.round(toPosition(units)), 0, count - 1)
}

/** A normal curve over the choices 0 to `count` - 1, centred where the output at `index` points. */
export function bell(outputs: Signal, index: number, count: number, spread: number): Distribution {
  const mode = nearest(outputs.values[index]!, count)
  const offset = toPosition(outputs.values[index]!) - mode
  const precision = 1 / (spread * spread)
  // The ratio of neighbouring heights shrinks by one factor at each step from the mode, which saves exponentials.
  const shrink = exp(-precision)
  const heights = zeros(count)
  heights[mode] = 1
  for (let direction = -1; direction <= 1; direction += 2) {
    let ratio = exp((direction * offset - 0.5) * precision)
    for (let choice = mode + direction; choice >= 0 && choice < count; choice += direction) {
      heights[choice] = heights[choice - direction]! * ratio
      ratio *= shrink
    }
  }
  const chances = normalise(heights)
  let mean = 0
  for (let choice = 0; choice < count; choice++) mean += choice * chances[choice]!
  return {
    chances,
    reinforce(choice, weight) {
      outputs.slopes[index]! += weight * (choice - mean) * precision * HALF_RANGE
    },
  }
}

/** A choice among the first `count` outputs. */
export function softmax(outputs: Signal, count: number): Distribution {
  const top = outputs.values[indexOfLargest(outputs.values, count)]!
  const heights = zeros(count)
  for (let at = 0; at < count; at++) heights[at] = exp(GAINS.address * (outputs.values[at]! - top))
  const chances = normalise(heights)
  return {
    chances,
    reinforce(choice, weight) {
      for (let at = 0; at < count; at++)
        outputs.slopes[at]! += weight * GAINS.address * (Number(at === choice) - chances[at]!)
    },
  }
}

function normalise(heights: number[]): number[] {
  const total = sum(heights)
  for (let at = 0; at < heights.length; at++) heights[at]! /= total
  return heights
}
