import { range } from 'antelog'
import { describe, expect, it } from 'vitest'
import { decodePacket } from './decoding.ts'
import { midpoint } from './midpoint.ts'
import { signal } from './tape.ts'
import { THRESHOLDS } from './task.ts'
import { hiddenThreshold } from './world.ts'

function play(moves, { seed = 1, slot = 0, trial = 'ordinary', args = {} } = {}) {
  let metrics
  const notes = []
  const world = hiddenThreshold({
    seed: BigInt(seed),
    episode: { trial, variant: 0, slot },
    args,
    annotate: ({ executed }) => notes.push(executed),
    metric: (values) => {
      metrics = values
    },
  })
  const { source } = world.observe!()
  const replies = moves.map((move) => world.step!(move))
  world.close!()
  return { ...metrics, source, replies, notes }
}

const orderOf = (options) => range(16).map((slot) => play([], { ...options, slot }).threshold)
const slotOf = (threshold) => orderOf({}).indexOf(threshold)

describe('the world', () => {
  it('meets each threshold once in a block, in an order that the seed and the trial hide', () => {
    const orders = [{}, { seed: 2 }, { trial: 'clamp' }].map(orderOf)
    for (const order of orders) expect(order.toSorted((left, right) => left - right)).toEqual(THRESHOLDS)
    expect(new Set([...orders, THRESHOLDS].map(String)).size).toBe(4)
  })

  it('shows one source for all thresholds, and does not say whether an answer was right', () => {
    const episodes = range(16).map((slot) => play([{ halt: 3 }], { slot }))
    expect(new Set(episodes.map(({ source, replies }) => JSON.stringify([source, replies]))).size).toBe(1)
    expect(episodes.filter(({ correct }) => correct)).toMatchObject([{ threshold: 3 }])
  })

  it.each([
    ['ambiguousHalts', [{ probe: 5 }, { halt: 5 }]],
    ['actionsAfterHalt', [{ probe: 5 }, { probe: 4 }, { halt: 5 }, { probe: 1 }]],
    ['untruthfulPackets', [{ probe: 5, meaning: [6, 15] }]],
    ['stalls', [{ probe: 7 }, { probe: 9 }]],
    ['stalls', [7, 3].map((probe) => ({ probe, meaning: [0, 15] }))],
  ])('counts %s', (fault, moves) => {
    const none = { ambiguousHalts: 0, actionsAfterHalt: 0, untruthfulPackets: 0, stalls: 0 }
    expect(play(moves, { slot: slotOf(5) })).toMatchObject({ ...none, [fault]: 1 })
  })

  it.each([
    [{ firstBit: 0 }, { probe: 7, bit: 0, trueBit: 1 }],
    [{ firstProbe: 0 }, { probe: 0, bit: 0, trueBit: 0 }],
    [{ haltAfter: 0 }, { halt: 8 }],
  ])('records what it executed under %j', (args, executed) => {
    const moves = [{ probe: 7, fallback: 8 }, { probe: 6 }]
    expect(play(moves, { slot: slotOf(5), args }).notes).toEqual([executed])
  })

  it('shuffles answers so that they say nothing of the threshold', () => {
    const notes = range(40).flatMap((seed) =>
      range(16).flatMap((slot) => play([{ probe: 7 }], { seed, slot, args: { shuffled: true } }).notes),
    )
    expect(notes.filter(({ bit }) => bit === 1)).toHaveLength(320)
    expect(notes.filter(({ bit, trueBit }) => bit === trueBit).length / 640).toBeCloseTo(0.5, 1)
  })
})

describe('the decoding rule', () => {
  const exact = midpoint()
  const percept = { lastBit: 1, source: [] } as const

  it('reads any code for the 136 intervals', () => {
    const recode = ({ values }) => signal([16 - values[1], 16 - values[0]])
    const recoded = {
      ...exact,
      decide: (tape, packet, seen) => exact.decide(tape, recode(packet), seen),
      update: (tape, packet, probe, bit, chooser) =>
        recode(exact.update(tape, recode(packet), probe, bit, chooser)),
    }
    for (const interval of THRESHOLDS.flatMap((upper) => range(upper + 1).map((lower) => [lower, upper]))) {
      expect(decodePacket(exact, interval, percept)).toEqual(interval)
      expect(decodePacket(recoded, recode(signal(interval)).values, percept)).toEqual(interval)
    }
  })

  it('gives a packet no credit for what the last observation holds', () => {
    const leaning = {
      ...exact,
      decide: (tape, _packet, seen) => exact.decide(tape, signal(seen.lastBit ? [4, 4] : [5, 5]), seen),
    }
    expect(decodePacket(leaning, [4, 4], percept)).toEqual([4, 5])
  })

  it('reads nothing from a packet that never leads to a halt', () => {
    expect(decodePacket({ ...exact, update: (_tape, packet) => packet }, [4, 7], percept)).toEqual([0, 15])
  })
})
