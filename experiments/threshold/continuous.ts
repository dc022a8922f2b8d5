import type { Random } from 'antelog'
import { START_PACKET, WIDTHS } from './constants.ts'
import { type Controller, encodeAnswer, policyReader } from './controller.ts'
import { softmax, toUnits } from './distributions.ts'
import { ADDRESSES, REGISTERS, updaterLayer } from './hard-packet.ts'
import { blend, join, type Signal, signal, slice, type Tape } from './tape.ts'

/** The treatment's networks with two real registers, each moved towards a new value by its address's share. */
export function continuousAddressed(random: Random): Controller {
  const reader = policyReader(random, REGISTERS, WIDTHS.hidden)
  const updater = updaterLayer(random)
  return {
    matrices: [...reader.matrices, ...updater.matrices],
    start: START_PACKET.map(toUnits),
    decide: reader.decide,
    update(tape, state, probe, bit) {
      const outputs = updater.apply(tape, join(tape, state, encodeAnswer(probe, bit)))
      return blend(tape, state, slice(tape, outputs, ADDRESSES, REGISTERS), addressShares(tape, outputs))
    },
  }
}

function addressShares(tape: Tape, outputs: Signal): Signal {
  const { chances, reinforce } = softmax(outputs, ADDRESSES)
  const shares = signal(chances.slice(0, REGISTERS))
  tape.push(() => {
    for (let at = 0; at < REGISTERS; at++) reinforce(at, shares.slopes[at]! * chances[at]!)
  })
  return shares
}
