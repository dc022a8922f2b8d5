import { range } from 'antelog'
import { describe, expect, it } from 'vitest'
import { sum } from '../shared/maths.ts'
import { firstBelief } from './belief.ts'
import { TESTS } from './investigations.ts'
import { chooseBySelector, featuresOf, fitSelector, predictGain, shuffleLabels } from './selector.ts'
import { drawHabitat } from './simulator.ts'

function fitSupply(rows: [number[], number][]) {
  const examples = TESTS.flatMap((test) =>
    rows.map(([features, gain]) => ({ test, features, gain: test === 'supply' ? gain : -1000 })),
  )
  return fitSelector(examples).supply
}

describe('the selector', () => {
  it('weighs the nine nearest examples of the same test by inverse distance', () => {
    const regressor = fitSupply(range(12, 1).map((place) => [[place], place <= 9 ? place : 1e6]))
    const harmonic = sum(range(9, 1).map((place) => 1 / place))
    expect(predictGain(regressor, [0])).toBeCloseTo(9 / harmonic, 12)
  })

  it("standardizes features, so that a feature's unit does not matter", () => {
    const predictIn = (unit: number) =>
      predictGain(fitSupply(range(20).map((n) => [[n % 5, n * unit], n])), [1.5, 7 * unit])
    expect(predictIn(1000)).toBeCloseTo(predictIn(1), 9)
  })

  it('predicts nothing beyond 2.5 standard deviations from every example', () => {
    const regressor = fitSupply([
      [[-1], 3],
      [[1], 3],
    ])
    expect(predictGain(regressor, [3.5])).toBeCloseTo(3)
    expect(predictGain(regressor, [3.51])).toBeUndefined()
  })

  it.each([
    { gain: 0.51, surprisedAt: 0, choice: 'isolation' },
    { gain: 0.49, surprisedAt: 0, choice: undefined },
    { gain: 9, surprisedAt: null, choice: undefined },
  ])('needs a suspected mismatch and a gain of 0.5 points: %o', ({ gain, surprisedAt, choice }) => {
    const belief = { ...firstBelief(drawHabitat(0n, 'no-fault', 'care')), surprisedAt }
    const selector = fitSelector(
      TESTS.map((test) => ({
        test,
        features: featuresOf(belief, test),
        gain: test === 'isolation' ? gain : 0,
      })),
    )
    expect(chooseBySelector(selector, belief, { neighbourComparisons: 0 })).toBe(choice)
  })

  it('rotates gains within each test for the control, and leaves the features', () => {
    const selector = fitSelector(
      TESTS.flatMap((test) => range(4).map((n) => ({ test, features: [n], gain: n }))),
    )
    expect(shuffleLabels(selector).supply).toEqual({ ...selector.supply, gains: [2, 3, 0, 1] })
  })
})
