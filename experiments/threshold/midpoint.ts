import type { Controller } from './controller.ts'
import { toUnits } from './distributions.ts'
import { type Signal, signal } from './tape.ts'
import { EVERY_THRESHOLD, type Interval, narrow } from './task.ts'

function intervalOf({ values }: Signal): Interval {
  return [values[0]!, values[1]!]
}

/** The exact version-space program: an upper bound with no weights. */
export function midpoint(): Controller {
  return {
    matrices: [],
    start: EVERY_THRESHOLD,
    decide(_tape, packet) {
      const [lower, upper] = intervalOf(packet)
      const middle = toUnits(Math.floor((lower + upper) / 2))
      return { outputs: signal([lower === upper ? 1 : -1, middle, middle]) }
    },
    update: (_tape, packet, probe, bit) => signal(narrow(intervalOf(packet), probe, bit)),
  }
}
