import { createHash } from 'node:crypto'
import { createRandom, range } from 'antelog'
import { describe, expect, it } from 'vitest'
import { dot, sum } from '../shared/maths.ts'
import { CONTROLLERS, LEARNED_CONTROLS } from './arms.ts'
import { PROBE_COST } from './constants.ts'
import { LIKELIEST, likeliestAction, loadWeights, weightsOf } from './controller.ts'
import { finalAnswer } from './decoding.ts'
import { bell } from './distributions.ts'
import { rehearse } from './estimator.ts'
import { createLearner } from './learner.ts'
import { signal } from './tape.ts'
import { THRESHOLDS } from './task.ts'

const source = [3, 200, 41, 117]
const NEURAL_ARMS = ['treatment', ...LEARNED_CONTROLS] as const

function randomController(arm, deviation, seed = 7) {
  const random = createRandom(seed)
  const controller = CONTROLLERS[arm](random)
  loadWeights(
    controller,
    weightsOf(controller).map(() => random.normal(0, deviation)),
  )
  return controller
}

/** The estimator's return and gradient, as means over every sequence of draws that it can make. */
function expectation(controller, conditions) {
  const gradient = weightsOf(controller).fill(0)
  let reward = 0
  for (const paths: number[][] = [[]]; paths.length > 0;) {
    const path = paths.pop()!
    let [chance, drawn] = [1, 0]
    const draw = (chances) => {
      if (drawn === path.length) {
        const [first, ...others] = range(chances.length).filter((choice) => chances[choice] > 1e-13)
        for (const other of others) paths.push([...path, other])
        path.push(first)
      }
      chance *= chances[path[drawn]]
      return path[drawn++]
    }
    // Arbitrary baselines, which must not move the mean.
    const baselines = { probes: range(96).map(Math.sin), writes: range(96).map(Math.cos) }
    const found = rehearse(controller, { source, observationNoise: 0, ...conditions, draw }, baselines)
    reward += chance * found
    let at = 0
    for (const { slopes } of controller.matrices) {
      for (const slope of slopes) gradient[at++] += chance * slope
      slopes.fill(0)
    }
  }
  return { reward, gradient }
}

describe('the estimator', () => {
  const soft = { actionSpread: 0.5, symbolSpread: 0.25, haltFreedom: 0.6 }
  const standIns = [createRandom(1).shuffle(THRESHOLDS)]

  it.each([
    ['treatment', { budget: 1 }],
    ['treatment', { budget: 0, opening: 5, observationNoise: 0.75 }],
    ['shuffled', { budget: 0, opening: 9, standIns }],
    ['clamped', { budget: 2 }],
    ['openLoop', { budget: 4 }],
    ['continuous', { budget: 2 }],
    ['gru', { budget: 2 }],
    ['adaptive', { budget: 2 }],
  ])('has the gradient that finite differences give, in every matrix: %s %j', (arm, task) => {
    const controller = randomController(arm, 0.12)
    const conditions = { ...soft, ...task }
    const weights = weightsOf(controller)
    const { gradient } = expectation(controller, conditions)
    expect(Math.max(...gradient.map(Math.abs))).toBeGreaterThan(1e-4)

    const random = createRandom(2)
    let first = 0
    for (const matrix of controller.matrices) {
      const last = first + matrix.weights.length
      const direction = weights.map((_, at) => (at >= first && at < last ? random.normal() : 0))
      const [ahead, behind] = [1e-6, -1e-6].map((distance) => {
        loadWeights(
          controller,
          weights.map((weight, at) => weight + distance * direction[at]),
        )
        return expectation(controller, conditions).reward
      })
      const slope = dot(direction, gradient)
      expect(Math.abs(slope - (ahead - behind) / 2e-6)).toBeLessThan(1e-9 + 1e-5 * Math.abs(slope))
      first = last
    }
  })

  it('finds nothing for the source motor to learn', () => {
    const { reward, gradient } = expectation(randomController('sourceMotor', 0.12), { ...soft, budget: 4 })
    expect(reward).toBeCloseTo(1 / 16, 12)
    expect(Math.max(...gradient.map(Math.abs))).toBeLessThan(1e-12)
  })

  it('pays terminal success less the probe cost, and nothing else', () => {
    const sharp = { budget: 4, actionSpread: 0.05, symbolSpread: 0.05, haltFreedom: 1 }
    expect(expectation(CONTROLLERS.midpoint(), sharp).reward).toBeCloseTo(1 - 4 * PROBE_COST, 9)
    expect(expectation(CONTROLLERS.midpoint(), { ...sharp, budget: 3 }).reward).toBeCloseTo(
      -3 * PROBE_COST,
      9,
    )
  })

  it.each([-40, -1, 0.3, 1.2, 40])('draws from a normal curve centred at %d', (units) => {
    const exponents = range(17).map((choice) => -((choice - 7.5 * (units + 1)) ** 2) / (2 * 0.8 ** 2))
    const heights = exponents.map((exponent) => Math.exp(exponent - Math.max(...exponents)))
    const total = sum(heights)
    expect(bell(signal([units]), 0, 17, 0.8).chances).toEqual(
      heights.map((height) => expect.closeTo(height / total, 10)),
    )
  })
})

describe('the controllers', () => {
  it('match the treatment in parameters', () => {
    const sizes = ['treatment', 'continuous', 'gru', 'adaptive'].map(
      (arm) => weightsOf(CONTROLLERS[arm](createRandom(0))).length,
    )
    expect(sizes).toEqual([105, 105, 101, 106])
  })

  it('the treatment writes one symbol of 17 at most, and remembers nothing but its packet', () => {
    const random = createRandom(3)
    const used = range(5).map((seed) => randomController('treatment', 1, seed))
    const addresses = new Set()
    for (const trial of range(500)) {
      const packet = [random.int(17), random.int(17)]
      const [probe, bit] = [random.int(16), random.int(2) as 0 | 1]
      const respond = (controller, bytes) => ({
        action: likeliestAction(controller.decide([], signal(packet), { lastBit: bit, source: bytes })),
        next: controller.update([], signal(packet), probe, bit, LIKELIEST).values,
      })
      const { action, next } = respond(used[trial % 5], source)
      expect({ action, next }).toEqual(respond(randomController('treatment', 1, trial % 5), [0, 0, 0, 0]))
      expect(range(17)).toEqual(expect.arrayContaining(next))
      addresses.add(String(range(2).filter((register) => next[register] !== packet[register])))
    }
    expect(addresses).toEqual(new Set(['', '0', '1']))
  })
})

describe('training', () => {
  function trained(arm, seed, steps) {
    const learner = createLearner(arm, createRandom(seed))
    for (const step of range(steps, 1)) learner.step(step / steps)
    return learner.controller
  }

  it('gives the same bits on every machine', () => {
    const hash = createHash('sha256')
    for (const arm of NEURAL_ARMS) hash.update(weightsOf(trained(arm, 0, 10)))
    expect(hash.digest('hex')).toMatchInlineSnapshot(
      `"13af8172361335b744962d1dd0214b3295bb67adb75b90a37c488ae8aba3d9e1"`,
    )
  })

  it('takes one restart of the treatment from chance to far past every ceiling', () => {
    const solved = (controller) =>
      THRESHOLDS.filter(
        (threshold) =>
          finalAnswer(controller, signal(controller.start), { lastBit: undefined, source }, threshold, 4) ===
          threshold,
      ).length
    expect(solved(trained('treatment', 11, 0))).toBeLessThanOrEqual(2)
    expect(solved(trained('treatment', 11, 2000))).toBeGreaterThanOrEqual(15)
  })
})
