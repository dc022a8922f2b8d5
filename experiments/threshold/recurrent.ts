import type { Random } from 'antelog'
import { MOST_PONDER_STEPS, WIDTHS } from './constants.ts'
import { ANSWER_SIZE, type Controller, encodeAnswer, GOAL, policyReader } from './controller.ts'
import { linear, type Matrix } from './layers.ts'
import { blend, join, type Signal, sigmoid, signal, slice, type Tape, tanh, zeros } from './tape.ts'

interface Cell {
  readonly matrices: readonly Matrix[]
  step(tape: Tape, state: Signal, input: readonly number[]): Signal
}

/** A gated recurrent unit, with the reset gate before the candidate's matrix. */
function gatedCell(random: Random, inputSize: number): Cell {
  const size = WIDTHS.recurrentState
  const shape = { inputs: size + inputSize, outputs: size }
  const [update, reset, candidate] = [linear(random, shape), linear(random, shape), linear(random, shape)]
  const empty = signal(zeros(size))
  return {
    matrices: [...update.matrices, ...reset.matrices, ...candidate.matrices],
    step(tape, state, input) {
      const seen = join(tape, state, input)
      const kept = blend(tape, empty, state, sigmoid(tape, reset.apply(tape, seen)))
      const proposed = tanh(tape, candidate.apply(tape, join(tape, kept, input)))
      return blend(tape, state, proposed, sigmoid(tape, update.apply(tape, seen)))
    },
  }
}

export function gatedRecurrent(random: Random): Controller {
  const reader = policyReader(random, WIDTHS.recurrentState, WIDTHS.hidden)
  const cell = gatedCell(random, ANSWER_SIZE)
  return {
    matrices: [...reader.matrices, ...cell.matrices],
    start: zeros(WIDTHS.recurrentState),
    decide: reader.decide,
    update: (tape, state, probe, bit) => cell.step(tape, state, encodeAnswer(probe, bit)),
  }
}

/**
 * Steps its cell several times on each answer, with a flag on the first. After each step a learned unit gives
 * the chance of stopping there, and the next state is the mean over where it stops.
 */
export function adaptiveComputation(random: Random): Controller {
  const size = WIDTHS.recurrentState
  const reader = policyReader(random, size, WIDTHS.adaptiveHidden)
  const cell = gatedCell(random, ANSWER_SIZE + 1)
  const stopper = linear(random, { inputs: size + 1, outputs: 1 })

  function ponder(tape: Tape, before: Signal, answer: readonly number[], step: number): Signal {
    const state = cell.step(tape, before, [...answer, Number(step === 1)])
    if (step === MOST_PONDER_STEPS) return state
    const stop = sigmoid(tape, stopper.apply(tape, join(tape, state, [GOAL])))
    const ifGoingOn = ponder(tape, state, answer, step + 1)
    const stopForEachValue = slice(tape, stop, 0, size, 0)
    return blend(tape, ifGoingOn, state, stopForEachValue)
  }

  return {
    matrices: [...reader.matrices, ...cell.matrices, ...stopper.matrices],
    start: zeros(WIDTHS.recurrentState),
    decide: reader.decide,
    update: (tape, state, probe, bit) => ponder(tape, state, encodeAnswer(probe, bit), 1),
  }
}
