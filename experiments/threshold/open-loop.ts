// The controls whose probes do not depend on what they observe. Only their answers are learned.
import type { Random } from 'antelog'
import { OPEN_LOOP_SCHEDULE, WIDTHS } from './constants.ts'
import { type Controller, GOAL, policyLayer, signOf } from './controller.ts'
import { signal } from './tape.ts'
import { SOURCE_BYTES } from './task.ts'

/** Its state is the answers so far, with 0 for those still to come. */
export function openLoop(random: Random): Controller {
  const head = policyLayer(random, OPEN_LOOP_SCHEDULE.length + 1, WIDTHS.hidden)
  return {
    matrices: head.matrices,
    hasSchedule: true,
    start: OPEN_LOOP_SCHEDULE.map(() => 0),
    decide: (tape, { values }) => ({
      outputs: head.apply(tape, signal([...values, GOAL])),
      scheduled: OPEN_LOOP_SCHEDULE[values.indexOf(0)] ?? 'halt',
    }),
    update: (_tape, { values }, _probe, bit) => signal(values.with(values.indexOf(0), signOf(bit))),
  }
}

/** From -1 for 0 to 1 for 255. */
function byteToUnits(byte: number): number {
  return byte / 127.5 - 1
}

/** Answers at once, from the source bytes. */
export function sourceMotor(random: Random): Controller {
  const head = policyLayer(random, SOURCE_BYTES + 1, WIDTHS.hidden)
  return {
    matrices: head.matrices,
    hasSchedule: true,
    start: [],
    decide: (tape, _state, { source }) => ({
      outputs: head.apply(tape, signal([...source.map(byteToUnits), GOAL])),
      scheduled: 'halt',
    }),
    update: (_tape, state) => state,
  }
}
