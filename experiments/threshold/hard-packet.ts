import type { Random } from 'antelog'
import { START_PACKET, SYMBOL_COUNT, WIDTHS } from './constants.ts'
import { ANSWER_SIZE, type Controller, encodeAnswer, policyReader } from './controller.ts'
import { toUnits } from './distributions.ts'
import { type Layer, perceptron } from './layers.ts'
import { type Signal, signal } from './tape.ts'

export const REGISTERS = START_PACKET.length
/** One for each register, and then no-write. */
export const ADDRESSES = REGISTERS + 1

/** From the packet, the probe and its answer: a logit for each address, then a value for each register. */
export function updaterLayer(random: Random): Layer {
  const shape = { inputs: REGISTERS + ANSWER_SIZE, outputs: ADDRESSES + REGISTERS }
  return perceptron(random, shape, WIDTHS.hidden)
}

/** The treatment. Its state is two symbols, of which each update replaces one at most. */
export function hardPacket(random: Random): Controller {
  const reader = policyReader(random, REGISTERS, WIDTHS.hidden)
  const updater = updaterLayer(random)
  const read = (packet: Signal, ...rest: number[]): Signal =>
    signal([toUnits(packet.values[0]!), toUnits(packet.values[1]!), ...rest])
  return {
    matrices: [...reader.matrices, ...updater.matrices],
    start: START_PACKET,
    decide: (tape, packet, percept) => reader.decide(tape, read(packet), percept),
    update(tape, packet, probe, bit, chooser) {
      const outputs = updater.apply(tape, read(packet, ...encodeAnswer(probe, bit)))
      const address = chooser.among(outputs, ADDRESSES)
      if (address === REGISTERS) return packet
      return signal(packet.values.with(address, chooser.near(outputs, ADDRESSES + address, SYMBOL_COUNT)))
    },
  }
}

/** The treatment with its packet held at the first value. */
export function clampedPacket(random: Random): Controller {
  return { ...hardPacket(random), update: (_tape, packet) => packet }
}
