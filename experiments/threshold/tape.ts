// Reverse-mode differentiation of small vectors. Every sum runs in index order, so training replays bit for bit.
import { exp } from 'antelog'

export interface Signal {
  readonly values: readonly number[]
  /** The derivative of the return by each value. */
  readonly slopes: number[]
}

/** For each operation so far, what passes its slopes back to its inputs. */
export type Tape = (() => void)[]

export function signal(values: readonly number[]): Signal {
  return { values, slopes: zeros(values.length) }
}

/** Of floating-point zeros. An engine stores a plain 0 as an integer, and copies the array at the first fraction. */
export function zeros(count: number): number[] {
  const values = new Array<number>(count)
  for (let at = 0; at < count; at++) values[at] = -0
  return values
}

export function propagate(tape: Tape): void {
  for (let at = tape.length - 1; at >= 0; at--) tape[at]!()
}

export function join(tape: Tape, first: Signal, rest: readonly number[]): Signal {
  const values = zeros(first.values.length + rest.length)
  for (let at = 0; at < first.values.length; at++) values[at] = first.values[at]!
  for (let at = 0; at < rest.length; at++) values[first.values.length + at] = rest[at]!
  const joined = signal(values)
  tape.push(() => {
    for (let at = 0; at < first.slopes.length; at++) first.slopes[at]! += joined.slopes[at]!
  })
  return joined
}

/** `count` values, from `first` on, `stride` apart. A stride of 0 repeats one value. */
export function slice(tape: Tape, input: Signal, first: number, count: number, stride = 1): Signal {
  const values = zeros(count)
  for (let at = 0; at < count; at++) values[at] = input.values[first + at * stride]!
  const output = signal(values)
  tape.push(() => {
    for (let at = 0; at < count; at++) input.slopes[first + at * stride]! += output.slopes[at]!
  })
  return output
}

export function logistic(logit: number): number {
  return 1 / (1 + exp(-logit))
}

export function sigmoid(tape: Tape, input: Signal): Signal {
  return squash(tape, input, 0)
}

export function tanh(tape: Tape, input: Signal): Signal {
  return squash(tape, input, -1)
}

/** An S-curve from `floor` to 1, whose slope is (value - floor) × (1 - value). */
function squash(tape: Tape, input: Signal, floor: 0 | -1): Signal {
  const height = 1 - floor
  const values = zeros(input.values.length)
  for (let at = 0; at < values.length; at++)
    values[at] = floor + height * logistic(height * input.values[at]!)
  const output = signal(values)
  tape.push(() => {
    for (let at = 0; at < values.length; at++)
      input.slopes[at]! += output.slopes[at]! * (values[at]! - floor) * (1 - values[at]!)
  })
  return output
}

/** Element by element, `from` where `share` is 0 and `to` where it is 1. */
export function blend(tape: Tape, from: Signal, to: Signal, share: Signal): Signal {
  const values = zeros(from.values.length)
  for (let at = 0; at < values.length; at++)
    values[at] = from.values[at]! + share.values[at]! * (to.values[at]! - from.values[at]!)
  const output = signal(values)
  tape.push(() => {
    for (let at = 0; at < output.slopes.length; at++) {
      const slope = output.slopes[at]!
      from.slopes[at]! += slope * (1 - share.values[at]!)
      to.slopes[at]! += slope * share.values[at]!
      share.slopes[at]! += slope * (to.values[at]! - from.values[at]!)
    }
  })
  return output
}
