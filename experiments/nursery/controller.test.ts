import { createRandom, range } from 'antelog'
import { describe, expect, it } from 'vitest'
import { ACTIONS, type Action } from './actions.ts'
import { archiveSeason } from './archive.ts'
import { compareCapabilities, rankByDifficulty } from './challenge-rules.ts'
import { learn, predict, priorModel } from './model.ts'
import { plan } from './planner.ts'

const calm = { moisture: 0.5, valve: 0.25, shade: 0, rain: 0, heat: 0.5 }

function randomReadings(random) {
  const [moisture, rain, heat] = [random.uniform(0.3, 0.7), random.next(), random.next()]
  return { moisture, valve: random.int(5) / 4, shade: random.int(2), rain, heat }
}

describe('the model', () => {
  it('finds the coefficients of a linear world, and follows their change', () => {
    const random = createRandom(1)
    let model = priorModel()
    for (const coefficients of [
      [0.1, 0.15, -0.12, -0.06, -0.05, -0.01, 0],
      [0.05, 0.2, -0.08, -0.04, -0.05, -0.01, 0],
    ]) {
      for (const _ of range(1000)) {
        const [before, action] = [randomReadings(random), random.pick(ACTIONS)]
        const after = { ...before, ...predict({ ...model, coefficients }, before, action, before) }
        model = learn(model, before, action, after)
      }
      expect(model.coefficients).toEqual(coefficients.map((value) => expect.closeTo(value, 3)))
    }
  })

  it('learns nothing from a saturated reading', () => {
    expect(learn(priorModel(), calm, 'hold', { ...calm, moisture: 1 })).toEqual(priorModel())
  })
})

describe('the planner', () => {
  const search = { depth: 6, actions: ACTIONS, options: [] }
  const holding = {
    ...search,
    actions: ['hold'] as Action[],
    options: [Array(6).fill('drain'), Array(6).fill('open')],
  }

  it('waters a dry bed, drains a soaked one, and counts its model evaluations', () => {
    expect(plan(priorModel(), { ...calm, moisture: 0.2 }, search)).toEqual({
      action: 'open',
      modelEvaluations: 105,
    })
    expect(plan(priorModel(), { ...calm, moisture: 0.9, valve: 0 }, search).action).toBe('drain')
  })

  it('takes an option only while it is the cheapest rollout', () => {
    const choose = (moisture: number) => plan(priorModel(), { ...calm, moisture }, holding)
    expect([0.9, 0.52, 0.2].map(choose)).toEqual([
      { action: 'drain', option: 0, modelEvaluations: 18 },
      { action: 'hold', modelEvaluations: 18 },
      { action: 'open', option: 1, modelEvaluations: 18 },
    ])
  })
})

describe('the archive', () => {
  const source = { seedIndex: 0, modelParent: 'run/a@1' }
  const sequence = (from: number, to: number, assisted = false, actions: Action[] = Array(6).fill('hold')) =>
    actions.map((action, step) => ({
      before: { ...calm, moisture: from },
      action,
      after: { ...calm, moisture: to },
      assisted: assisted && step === 3,
    }))
  const isDemonstrated = (steps) => archiveSeason([], steps, source)[0].demonstrated

  it('counts a gain over 0.025 with no help as demonstrated', () => {
    expect(isDemonstrated(sequence(0.4, 0.4251))).toBe(true)
    expect(isDemonstrated(sequence(0.4, 0.4249))).toBe(false)
    expect(isDemonstrated(sequence(0.4, 0.64))).toBe(false)
    expect(isDemonstrated(sequence(0.4, 0.5, true))).toBe(false)
  })

  it('stores a sequence once, with its first demonstration', () => {
    const season = [...sequence(0.5, 0.5), ...sequence(0.4, 0.5), ...sequence(0.3, 0.5)]
    expect(archiveSeason([], season, source)).toMatchObject([{ startStep: 6, startMoisture: 0.4, water: 6 }])
  })

  it('stops at 32', () => {
    const random = createRandom(2)
    const season = range(60).flatMap(() =>
      sequence(
        0.4,
        0.5,
        false,
        range(6).map(() => random.pick(ACTIONS)),
      ),
    )
    expect(archiveSeason([], season, source)).toHaveLength(32)
  })
})

describe('the challenge rules', () => {
  it('admit 20% to 95%, nearest 65% first', () => {
    expect(rankByDifficulty([0.19, 0.2, 0.7, 0.95, 0.96, 0.7])).toEqual([null, 4, 1, 3, null, 2])
  })
  it('tell kept, lost and gained capabilities apart', () => {
    const counts = compareCapabilities([0.9, 0.85, 0.9, 0.9, 0.5], [0.85, 0.84, 0.1, 0.9, 0.9])
    expect(counts).toEqual({ kept: 2, lost: 2, gained: 1, absent: 0 })
  })
})
