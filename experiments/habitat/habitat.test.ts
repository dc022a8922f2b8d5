// Records the full study with the built command, and recounts the protocol's figures from its raw events.

import { beforeAll, describe, expect, it } from 'vitest'
import { record } from '../../testing/command.ts'
import { type RawEvent, rawRuns } from '../../testing/events.ts'
import { dataOf, lowerBound } from '../../testing/recount.ts'
import { episodesOf } from '../../testing/steps.ts'
import { mean, sum } from '../shared/maths.ts'

const TESTS = ['delivery-a', 'delivery-b', 'supply', 'isolation']

let results
let runs: Map<string, RawEvent[]>
let comparisons: ReturnType<typeof findComparisons>

const labelsOf = (events: RawEvent[]) => events[0].data.labels
const actionsOf = (events: RawEvent[]) => dataOf(events, 'commit').map(({ action }) => action)
const valuesOf = (events: RawEvent[]) =>
  Object.assign({}, ...dataOf(events, 'metric').map(({ values }) => values))
const outputOf = (events: RawEvent[]) => dataOf(events, 'output')[0].value
const phase = (...names: string[]) =>
  [...runs.values()].filter((events) => names.includes(labelsOf(events).phase))
const readingsOf = (events: RawEvent[]) =>
  dataOf(events, 'receipt').flatMap(({ consequence }) => ('heat' in consequence ? [consequence] : []))
const weatherOf = (events: RawEvent[]) => readingsOf(events).map(({ heat, rain }) => `${heat}/${rain}`)

/** Each of the 72 moments, with the live run that it was taken from and the events of its branches by arm. */
function findComparisons() {
  return phase('care').flatMap((live) => {
    const { condition, seed } = labelsOf(live)
    const continuations = phase('branch', 'diagnose').filter(
      (events) => labelsOf(events).condition === condition && labelsOf(events).seed === seed,
    )
    return outputOf(live).map((moment, index) => {
      const branches = continuations.map((events) => [labelsOf(events).arm, episodesOf(events)[index]])
      return { live, moment, branches: Object.fromEntries(branches) as Record<string, RawEvent[]> }
    })
  })
}

beforeAll(async () => {
  const recorded = await record('habitat', '--workers', '1')
  results = recorded.results
  runs = rawRuns(recorded.ledger)
  comparisons = findComparisons()
})

describe('the budget', () => {
  it('is kept, with every planned run completed', () => {
    expect(results.runs).toEqual({ planned: 547, completed: 547, exhausted: 0, failed: 0 })
    expect(sum([...runs.values()].map((events) => actionsOf(events).length))).toBeLessThanOrEqual(201_996)
    for (const events of phase('care', 'evaluate')) expect(actionsOf(events)).toHaveLength(480)
  })

  it('charges each of 18 habitats 182 measurement and 160 validation actions', () => {
    const calibrations = phase('calibrate-train', 'calibrate')
    expect(calibrations).toHaveLength(18)
    for (const events of calibrations) {
      const commits = dataOf(events, 'commit')
      expect(commits).toHaveLength(342)
      expect(commits.findLastIndex(({ state }) => state)).toBe(182)
    }
  })

  it('gives privileged help to the full-state planner alone', () => {
    const helped = [...runs.values()].filter((events) =>
      dataOf(events, 'receipt').some(({ privileged }) => privileged),
    )
    expect(helped.map((events) => labelsOf(events).arm)).toEqual(Array(24).fill('full-state'))
  })
})

describe('the matched branches', () => {
  it('come from 72 moments of 6 seeds with no compound fault, each as a pending visit ends', () => {
    expect(comparisons).toHaveLength(72)
    expect(new Set(phase('care').map((events) => labelsOf(events).seed)).size).toBe(6)
    for (const live of phase('care')) {
      expect(labelsOf(live).condition).not.toBe('compound')
      expect(outputOf(live).map(({ label }) => label)).toEqual([112, 224, 336])
      for (const { label, belief } of outputOf(live)) {
        expect(belief.tick).toBeGreaterThanOrEqual(label)
        expect(belief.tick).toBeLessThan(label + 12)
        expect([0, ...belief.stations]).toContain(belief.equipment.position)
      }
    }
  })

  it("start from one state and one belief, and meet the live habitat's weather", () => {
    for (const { live, moment, branches } of comparisons) {
      const { tick } = moment.belief
      const weather = weatherOf(live).slice(tick, tick + 96)
      const { habitat } = valuesOf(branches.ensemble)
      expect(Math.round(1000 * habitat.water.tank)).toBe(valuesOf(live).trace.tank[tick - 1])
      expect(Object.keys(branches)).toHaveLength(10)
      for (const events of Object.values(branches)) {
        expect(dataOf(events, 'world.opened').map(({ from }) => from)).toEqual([moment.world])
        expect(valuesOf(events).habitat).toEqual(habitat)
        expect(dataOf(events, 'commit')[0].state).toEqual(moment.belief)
        expect(weatherOf(events)).toEqual(weather)
      }
    }
  })

  it('leave the live habitat as it was: the ensemble branch repeats it tick for tick', () => {
    for (const { live, moment, branches } of comparisons) {
      const window = (values: unknown[]) => values.slice(moment.belief.tick, moment.belief.tick + 96)
      expect(actionsOf(branches.ensemble)).toEqual(window(actionsOf(live)))
      expect(valuesOf(branches.ensemble).trace.moistureA).toEqual(window(valuesOf(live).trace.moistureA))
    }
  })

  it("give a twin its test's prefix, with the equipment readings but no moisture or tank", () => {
    for (const { branches } of comparisons) {
      for (const test of TESTS) {
        const [tested, twin] = [branches[`test-${test}`], branches[`withheld-${test}`]]
        const ticks = valuesOf(tested).prefixActions
        expect(ticks).toBeLessThanOrEqual(24)
        expect(actionsOf(twin).slice(0, ticks)).toEqual(actionsOf(tested).slice(0, ticks))
        const seen = readingsOf(tested).slice(0, ticks)
        expect(seen.at(-1).moisture ?? seen.at(-1).tank).toBeDefined()
        expect(readingsOf(twin).slice(0, ticks)).toEqual(
          seen.map(({ moisture: _, tank: __, ...rest }) => rest),
        )
        expect(readingsOf(twin).some(({ moisture }) => moisture !== undefined)).toBe(true)
      }
    }
  })

  it('score the best of five continuations, and the one that decision value chose', () => {
    const scored = phase('compare').flatMap((events) => dataOf(events, 'metric').map(({ values }) => values))
    for (const [index, { branches }] of comparisons.entries()) {
      const viable = (test: string) =>
        valuesOf(branches[test === 'none' ? 'ensemble' : `test-${test}`]).branchViable
      expect(scored[index].bestTested).toBe(Math.max(...['none', ...TESTS].map(viable)))
      expect(scored[index].decisionValueChoice).toBe(viable(scored[index].decisionValueTest))
    }
  })
})

describe('the selector', () => {
  it('has 288 labels, each a test less ensemble care, and none from a twin', () => {
    const { learned, shuffled } = outputOf(phase('fit')[0])
    for (const test of TESTS) {
      const gains = comparisons.map(
        ({ branches }) =>
          valuesOf(branches[`test-${test}`]).branchViable - valuesOf(branches.ensemble).branchViable,
      )
      expect(learned[test].gains).toEqual(gains)
      expect(shuffled[test].gains).not.toEqual(gains)
      expect(shuffled[test].gains.toSorted()).toEqual(gains.toSorted())
    }
    const suppliers = [...runs.values()].flatMap((events) =>
      events[0].data.inputs.map(({ stream }) => stream),
    )
    expect(suppliers.filter((stream) => /\/(diagnose|evaluate)\//.test(stream))).toEqual([])
  })

  it('is one and the same in 240 evaluations, whose policies meet the same weather', () => {
    const evaluations = phase('evaluate')
    expect(evaluations).toHaveLength(240)
    const hashes = evaluations.map(
      (events) => events[0].data.inputs.find(({ name }) => name === 'selectors').hash,
    )
    expect(new Set(hashes).size).toBe(1)
    expect(new Set(evaluations.map((events) => `${labelsOf(events).seed} ${weatherOf(events)}`)).size).toBe(
      12,
    )
  })

  it('proposes only on a suspected mismatch, 48 ticks apart and with 96 ticks left', () => {
    for (const events of phase('evaluate')) {
      const starts = dataOf(events, 'metric').filter(({ values }) => values.test)
      expect(starts).toHaveLength(valuesOf(events).tests)
      if (labelsOf(events).arm === 'ensemble') expect(starts).toEqual([])
      for (const [index, { step, values }] of starts.entries()) {
        expect(step).toBeLessThanOrEqual(480 - 96)
        if (index > 0) expect(step - starts[index - 1].step).toBeGreaterThanOrEqual(48)
        if (labelsOf(events).arm !== 'decision-value') expect(values.suspected).toBe(true)
      }
    }
    expect(sum(phase('evaluate').map((events) => valuesOf(events).interruptedTests))).toBeGreaterThan(0)
  })

  it('is judged on 12 seeds with 11 degrees of freedom', () => {
    const differences = new Map<string, number>()
    for (const events of phase('evaluate')) {
      const { arm, seed } = labelsOf(events)
      const sign = { learned: 1, ensemble: -1 }[arm] ?? 0
      const { viable, trace } = valuesOf(events)
      const viableTicks = [...trace.moistureA, ...trace.moistureB].filter(
        (value) => value >= 350 && value <= 700,
      )
      // The trace is rounded to thousandths, so a few ticks at the band's edges may differ.
      expect(Math.abs(viable - viableTicks.length / 9.6)).toBeLessThan(0.7)
      differences.set(seed, (differences.get(seed) ?? 0) + (sign * viable) / 5)
    }
    const lower = lowerBound([...differences.values()], 2.201)
    const { contrasts, verdict } = results.verdicts.find(({ name }) => name === 'primary')
    expect(contrasts).toMatchObject([
      { n: 12, mean: expect.closeTo(mean([...differences.values()]), 9), lower: expect.closeTo(lower, 3) },
    ])
    expect(verdict).toBe(lower > 0 ? 'supported' : 'not supported')
  })
})
