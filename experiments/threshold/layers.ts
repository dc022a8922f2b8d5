import type { Random } from 'antelog'
import { INITIAL_DEVIATIONS } from './constants.ts'
import { type Signal, signal, type Tape, zeros } from './tape.ts'

/** A matrix in row-major order. It has no bias: a constant among its inputs serves as one. */
export interface Matrix {
  readonly rows: number
  readonly weights: Float64Array
  readonly slopes: Float64Array
}

export interface Layer {
  readonly matrices: readonly Matrix[]
  apply(tape: Tape, input: Signal): Signal
}

export interface Shape {
  readonly inputs: number
  readonly outputs: number
}

export function linear(random: Random, { inputs, outputs }: Shape): Layer {
  const matrix = drawMatrix(random, outputs, inputs, INITIAL_DEVIATIONS.inner / Math.sqrt(inputs))
  return {
    matrices: [matrix],
    apply(tape, input) {
      const output = signal(multiply(matrix, input.values, zeros(outputs)))
      tape.push(() => passBack(matrix, input.values, output.slopes, input.slopes))
      return output
    },
  }
}

/** One hidden layer of rectified units. The outputs read those and the inputs too. */
export function perceptron(random: Random, { inputs, outputs }: Shape, hidden: number): Layer {
  const inner = drawMatrix(random, hidden, inputs, INITIAL_DEVIATIONS.inner / Math.sqrt(inputs))
  const outer = drawMatrix(random, outputs, hidden + inputs, INITIAL_DEVIATIONS.output)
  return {
    matrices: [inner, outer],
    apply(tape, input) {
      const features = multiply(inner, input.values, zeros(hidden + inputs))
      for (let unit = 0; unit < hidden; unit++) features[unit] = Math.max(0, features[unit]!)
      for (let at = 0; at < inputs; at++) features[hidden + at] = input.values[at]!
      const output = signal(multiply(outer, features, zeros(outputs)))
      tape.push(() => {
        const slopes = zeros(features.length)
        passBack(outer, features, output.slopes, slopes)
        for (let unit = 0; unit < hidden; unit++) if (features[unit] === 0) slopes[unit] = 0
        for (let at = 0; at < inputs; at++) input.slopes[at]! += slopes[hidden + at]!
        passBack(inner, input.values, slopes, input.slopes)
      })
      return output
    },
  }
}

function drawMatrix(random: Random, rows: number, columns: number, deviation: number): Matrix {
  const weights = Float64Array.from({ length: rows * columns }, () => random.normal(0, deviation))
  return { rows, weights, slopes: new Float64Array(weights.length) }
}

function multiply({ rows, weights }: Matrix, input: readonly number[], output: number[]): number[] {
  for (let row = 0, at = 0; row < rows; row++) {
    let sum = 0
    for (let column = 0; column < input.length; column++) sum += weights[at++]! * input[column]!
    output[row] = sum
  }
  return output
}

function passBack(
  { rows, weights, slopes }: Matrix,
  input: readonly number[],
  outputSlopes: readonly number[],
  inputSlopes: number[],
): void {
  for (let row = 0; row < rows; row++) {
    const slope = outputSlopes[row]!
    if (slope === 0) continue
    for (let column = 0, at = row * input.length; column < input.length; column++, at++) {
      slopes[at]! += slope * input[column]!
      inputSlopes[column]! += slope * weights[at]!
    }
  }
}
