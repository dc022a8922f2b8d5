import type { Random } from 'antelog'
import { indexOfLargest } from '../shared/maths.ts'
import { nearest, toUnits } from './distributions.ts'
import { type Layer, type Matrix, perceptron } from './layers.ts'
import { join, type Signal, type Tape } from './tape.ts'
import { type Action, type Bit, WORLD_COUNT } from './task.ts'

/** The places of a policy's three outputs. The logits of all 32 actions follow from them. */
export const HEADS = { halt: 0, probe: 1, answer: 2 } as const
/** The constant token that stands for "identify the threshold". */
export const GOAL = 1

/** All that a policy may read beside its state. */
export interface Percept {
  readonly lastBit: Bit | undefined
  readonly source: readonly number[]
}

export interface Decision {
  readonly outputs: Signal
  /** In a control with a fixed schedule: the next probe, or that it is time to answer. */
  readonly scheduled?: number | 'halt'
}

/** Makes an updater's discrete choices: at random in training, and the likeliest when scored. */
export interface Chooser {
  among(outputs: Signal, count: number): number
  near(outputs: Signal, index: number, count: number): number
}

/** The state is all that passes from one step to the next. */
export interface Controller {
  readonly matrices: readonly Matrix[]
  readonly start: readonly number[]
  /** Its probes are fixed, so training gives it no random ones. */
  readonly hasSchedule?: boolean
  decide(tape: Tape, state: Signal, percept: Percept): Decision
  update(tape: Tape, state: Signal, probe: number, bit: Bit, chooser: Chooser): Signal
}

export const LIKELIEST: Chooser = {
  among: (outputs, count) => indexOfLargest(outputs.values, count),
  near: (outputs, index, count) => nearest(outputs.values[index]!, count),
}

export function likeliestAnswer({ outputs }: Decision): number {
  return LIKELIEST.near(outputs, HEADS.answer, WORLD_COUNT)
}

export function likeliestAction(decision: Decision): Action {
  const { outputs, scheduled } = decision
  if (typeof scheduled === 'number') return { probe: scheduled }
  if (scheduled === 'halt' || outputs.values[HEADS.halt]! > 0) return { halt: likeliestAnswer(decision) }
  return { probe: LIKELIEST.near(outputs, HEADS.probe, WORLD_COUNT) }
}

export function signOf(bit: Bit | undefined): number {
  return bit === undefined ? 0 : 2 * bit - 1
}

/** What an updater reads beside the state. */
export function encodeAnswer(probe: number, bit: Bit): number[] {
  return [toUnits(probe), signOf(bit), GOAL]
}

export const ANSWER_SIZE = 3

export function policyLayer(random: Random, inputs: number, hidden: number): Layer {
  return perceptron(random, { inputs, outputs: Object.keys(HEADS).length }, hidden)
}

/** The policy of every adaptive arm. It reads the state, the last observation and the goal. */
export function policyReader(
  random: Random,
  stateSize: number,
  hidden: number,
): Pick<Controller, 'matrices' | 'decide'> {
  const layer = policyLayer(random, stateSize + 2, hidden)
  return {
    matrices: layer.matrices,
    decide: (tape, state, { lastBit }) => ({
      outputs: layer.apply(tape, join(tape, state, [signOf(lastBit), GOAL])),
    }),
  }
}

export function weightsOf({ matrices }: Controller): Float64Array {
  return Float64Array.from(matrices.flatMap(({ weights }) => [...weights]))
}

export function loadWeights({ matrices }: Controller, all: Float64Array): void {
  let first = 0
  for (const { weights } of matrices) {
    weights.set(all.subarray(first, first + weights.length))
    first += weights.length
  }
}
