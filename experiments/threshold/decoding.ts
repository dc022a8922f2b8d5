// The frozen rule for what a packet means. It judges a controller, and nothing that it finds goes back to one.
import { type Controller, LIKELIEST, likeliestAction, type Percept } from './controller.ts'
import { type Signal, signal } from './tape.ts'
import { answerProbe, BITS, EVERY_THRESHOLD, type Interval, RECOVERY_BUDGET, THRESHOLDS } from './task.ts'

/**
 * Reward cannot fix which symbol stands for which bound, so a packet means what its reader does with it: the span
 * of the answers that the controller can still give, over every threshold and either last observation.
 * A packet from which it may never halt says nothing, and means every threshold.
 */
export function decodePacket(controller: Controller, packet: readonly number[], percept: Percept): Interval {
  const lastBits = percept.lastBit === undefined ? [undefined] : BITS
  const answers: number[] = []
  for (const lastBit of lastBits) {
    for (const threshold of THRESHOLDS) {
      const answer = finalAnswer(controller, signal(packet), { ...percept, lastBit }, threshold)
      if (answer === undefined) return EVERY_THRESHOLD
      answers.push(answer)
    }
  }
  return [Math.min(...answers), Math.max(...answers)]
}

/** What the controller would answer from here, if `supposed` were the threshold. */
export function finalAnswer(
  controller: Controller,
  state: Signal,
  percept: Percept,
  supposed: number,
  probesLeft = RECOVERY_BUDGET,
): number | undefined {
  const action = likeliestAction(controller.decide([], state, percept))
  if ('halt' in action) return action.halt
  if (probesLeft === 0) return undefined
  const lastBit = answerProbe(supposed, action.probe)
  const next = controller.update([], state, action.probe, lastBit, LIKELIEST)
  return finalAnswer(controller, next, { ...percept, lastBit }, supposed, probesLeft - 1)
}
