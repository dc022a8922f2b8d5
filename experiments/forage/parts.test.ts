import { createRandom, range } from 'antelog'
import { describe, expect, test } from 'vitest'
import { ENERGY, INITIAL_WEIGHTS, SEARCH } from './constants.ts'
import { createCrew } from './crew.ts'
import { drawCues, ecologyAt } from './ecology.ts'
import { createEvaluator } from './evaluator.ts'
import { field } from './field.ts'
import { fingerprint, fnv1a32 } from './fingerprint.ts'
import { drawAfresh, mutate } from './gated-search.ts'
import { perObservation, policyAction, policyScores } from './policy.ts'

const habit = { weights: INITIAL_WEIGHTS }

function openField(condition) {
  return field({ seed: 1n, condition, random: createRandom(1), metric() {}, annotate() {} })
}

describe('policies', () => {
  test('a score is a bias plus weighted cues', () => {
    const weights = [1, 2, 0, 0, 0, 0, 4, 0, -1, 0, 0, 8]
    expect(policyScores({ weights }, [50, 25, 100])).toEqual([2, 1, 7])
  })

  test('the route rule takes a further site only where it pays for the longer way', () => {
    const choice = (marsh) => policyAction({ table: [[0.5, marsh, 0]] }, [90, 0, 0])
    expect([choice(0.53), choice(0.55)]).toEqual([0, 1])
  })

  test('a gain of exactly the threshold is not rounded above it', () => {
    expect(perObservation(3, Array(6))).toBe(0.005)
    expect(perObservation(240, Array(24))).toBe(0.1)
  })

  test('a mutant moves three entries by a bounded step, and a random draw moves all', () => {
    const random = createRandom(1)
    for (const _ of range(200)) {
      const parent = drawAfresh(habit, random)
      expect(parent.weights.filter((weight, at) => weight !== habit.weights[at])).toHaveLength(12)
      const { weights } = mutate(parent, random)
      const steps = weights.map((weight, at) => Math.abs(weight - parent.weights[at]))
      expect(steps.filter((step) => step > 0)).toHaveLength(3)
      expect(Math.max(...steps)).toBeLessThanOrEqual(SEARCH.mutationStep)
      expect(Math.max(...weights.map(Math.abs))).toBeLessThanOrEqual(SEARCH.weightLimit)
    }
  })
})

describe('fingerprints', () => {
  test('the hash is FNV-1a', () => {
    expect(['', 'a', 'foobar'].map(fnv1a32)).toEqual(['811c9dc5', 'e40c292c', 'bf9cf968'])
  })

  test('adjacent floats share one, and a real change does not', () => {
    const { weights } = drawAfresh(habit, createRandom(2))
    const nudged = weights.map((weight) => weight * (1 + Number.EPSILON))
    expect(nudged).not.toEqual(weights)
    expect(fingerprint({ weights })).toMatch(/^p12-[0-9a-f]{8}$/)
    expect(fingerprint({ weights: nudged })).toBe(fingerprint({ weights }))
    expect(fingerprint({ weights: weights.with(5, weights[5] + 1e-9) })).not.toBe(fingerprint({ weights }))
  })
})

describe('the field', () => {
  test('indistinguishable seasons give the same cues, and the changed home looks like A', () => {
    const cues = (regime, ecology) => drawCues(createRandom(3), regime, ecology)
    expect(cues('indistinguishable', 'B')).toEqual(cues('indistinguishable', 'A'))
    expect(cues('four-seasons', 'B')).not.toEqual(cues('four-seasons', 'A'))
    expect(cues('changed-home', "A'")).toEqual(cues('changed-home', 'A'))
    expect([0, 95, 96, 192, 288].map((tick) => ecologyAt('changed-home', tick)).join()).toBe("A,A,B,C,A'")
  })

  test('paired arms meet the same weather and samples, whatever they have done', () => {
    const [busy, idle] = [openField('foggy'), openField('foggy')]
    busy.step({ send: [[0, 2]] })
    idle.step({ send: [] })
    expect(busy.step({ send: [] }).ready).toEqual(idle.step({ send: [] }).ready.slice(1))
    expect(busy.probe({ sample: 'fitting' })).toEqual(idle.probe({ sample: 'fitting' }))
  })

  test('nobody leaves during a calibration, or twice', () => {
    const world = openField('foggy')
    world.step({ send: [[0, 0]] })
    expect(() => world.step({ send: [[0, 1]] })).toThrow('not ready')
    world.probe({ sample: 'fitting' })
    expect(() => world.step({ send: [[1, 0]] })).toThrow('during a calibration')
  })

  test('cargo counts only at the station, and travel and toxins drain batteries', () => {
    const crew = createCrew()
    crew.send(0, 0)
    crew.send(1, 0)
    const advance = () => crew.advance((forager) => (forager === 0 ? 90 : -50))
    for (const _ of range(7)) expect(advance()).toEqual([])
    expect(crew.totals.cargo).toBe(0)
    const afterTravel = ENERGY.battery - 6 * ENERGY.travelTick
    expect(advance()).toEqual([
      [0, 90, afterTravel],
      [1, -50, afterTravel - ENERGY.toxicHarvest],
    ])
    expect(crew.totals).toEqual({ cargo: 90, deliveries: 1, travelTicks: 12, toxicHarvests: 1 })
  })

  test('forgetting is held-out A after the first A, less held-out A after C', () => {
    const evaluate = createEvaluator(1n, 'four-seasons')
    const ridge = { table: range(3).map(() => [0, 0, 1]) }
    const [afterA, , afterC, atEnd] = [habit, habit, ridge, habit].map(evaluate)
    expect(afterC.forgetting).toBe(afterA.heldOutA - afterC.heldOutA)
    expect(afterC.forgetting).toBeCloseTo(1.6, 0)
    expect(atEnd).toEqual(afterA)
  })
})
