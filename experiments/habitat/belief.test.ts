import { range } from 'antelog'
import { describe, expect, it } from 'vitest'
import { firstBelief, MODELS, suspectsMismatch, update } from './belief.ts'
import { fitBed } from './calibration.ts'
import { chooseCare } from './care.ts'
import { PROTOCOL } from './constants.ts'
import { chooseByDecisionValue } from './decision-value.ts'
import { prefixOf, TESTS } from './investigations.ts'
import { type Action, SUPPLY, wait } from './physics.ts'
import { CONDITIONS, drawHabitat, drawWeather, simulateTick } from './simulator.ts'

function tend(condition = 'no-fault', seed = 1n) {
  const habitat = drawHabitat(seed, condition, 'care')
  const weather = drawWeather(habitat)
  const belief = firstBelief(habitat)
  const act = (actions: Action[]) =>
    actions.map((action) => {
      const reading = simulateTick(habitat, weather[habitat.tick], action)
      update(belief, action, reading)
      return reading
    })
  return { habitat, belief, act }
}

function withWeights(weights: Record<number, number>) {
  const { belief } = tend()
  for (const [index, estimate] of belief.estimates.entries()) estimate.weight = weights[index] ?? 0
  return belief
}

const effort = { modelTransitions: 0 }

describe('the habitat', () => {
  it('shows the sky and the station where the carer stands, and nothing else', () => {
    const { habitat, act } = tend()
    const fields = act(['wait', ...Array(habitat.stations[0]).fill('left')]).map((reading) =>
      Object.keys(reading),
    )
    expect(fields[0]).toEqual(['heat', 'rain', 'position', 'moisture', 'valve', 'shade'])
    expect(fields[1]).toEqual(['heat', 'rain', 'position'])
    expect(fields.at(-1)).toEqual(['heat', 'rain', 'position', 'tank'])
  })

  it('gives every condition of a seed the same beds and weather', () => {
    const [first, ...others] = CONDITIONS.map((condition) => drawHabitat(5n, condition, 'care'))
    for (const other of others) {
      expect({ ...other, breakdowns: [] }).toEqual(first)
      expect(drawWeather(other)).toEqual(drawWeather(first))
    }
    expect(others.map(({ breakdowns }) => new Set(breakdowns.map(({ part }) => part)).size)).toEqual([
      1, 1, 1, 2,
    ])
  })

  it('mends a part only after ten ticks in a row', () => {
    const { habitat, act } = tend()
    habitat.health[0] = 0.1
    act([...Array(9).fill('mend'), 'wait', ...Array(9).fill('mend')])
    expect(habitat.health[0]).toBe(0.1)
    act(['mend'])
    expect(habitat.health[0]).toBe(1)
  })
})

describe('the carer', () => {
  it('comes to accept the model that fits, and the sound one again once it has mended the part', () => {
    const { habitat, belief, act } = tend()
    habitat.health[0] = 0.1
    expect(suspectsMismatch(belief)).toBe(false)
    act(['valve-2', ...wait(15)])
    expect(suspectsMismatch(belief)).toBe(true)
    expect(MODELS[belief.accepted]).toEqual([0.1, 1, 1])
    act(Array(10).fill('mend'))
    expect(belief.accepted).toBe(0)
  })

  it('mends a part that it is sure is broken, and no sound one', () => {
    expect(chooseCare(withWeights({ 1: 1 }), effort)).toEqual(Array(10).fill('mend'))
    expect(chooseCare(withWeights({ 0: 1 }), effort)).not.toContain('mend')
  })

  it('finds no value in a test when it has no doubt', () => {
    expect(chooseByDecisionValue(withWeights({ 0: 1 }), effort)).toBeUndefined()
    expect(chooseByDecisionValue(withWeights({ [1 << SUPPLY]: 1 }), effort)).toBeUndefined()
  })

  it('finds value in testing the part that it doubts', () => {
    const choices = range(19, 1).map((twentieths) => {
      const belief = withWeights({ 0: 1 - twentieths / 20, [1 << SUPPLY]: twentieths / 20 })
      belief.equipment.position = 0
      return chooseByDecisionValue(belief, effort)
    })
    expect(new Set(choices)).toEqual(new Set(['supply', undefined]))
  })

  it('keeps each prefix within 24 ticks from anywhere on the longest path', () => {
    const belief = { ...tend().belief, stations: [4, 10] }
    for (let position = 0; position <= 10; position++) {
      belief.equipment.position = position
      for (const test of TESTS)
        expect(prefixOf(test, belief).length).toBeLessThanOrEqual(PROTOCOL.prefixTicks)
    }
  })

  it("recovers a bed's coefficients from readings with no noise", () => {
    const { habitat } = tend()
    const calm = { heat: 1.1, rain: 0.002, seepage: [0, 0], readingError: 0 }
    const readings = ['valve-0', ...wait(15), 'valve-2', ...wait(15), 'shade-on', ...wait(15)].map((action) =>
      simulateTick(habitat, calm, action),
    )
    expect(fitBed(readings).flow).toBeCloseTo(habitat.beds[0].flow, 3)
    expect(fitBed(readings).evaporation).toBeCloseTo(habitat.beds[0].evaporation, 3)
  })
})
