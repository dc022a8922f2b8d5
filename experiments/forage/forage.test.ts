import { beforeAll, describe, expect, test } from 'vitest'
import { antelog, record } from '../../testing/command.ts'
import { rawEvents, rawRuns } from '../../testing/events.ts'
import { distinct, lowerBound } from '../../testing/recount.ts'
import { mean, sum } from '../shared/maths.ts'
import { policyAction } from './policy.ts'

const REGIMES = ['four-seasons', 'foggy', 'indistinguishable', 'changed-home']

/** Folds one run's events into its counts, its calibrations and its world's metrics. */
function recount(stream, events) {
  const [, , arm, regime, seed] = stream.split('/')
  const counts = { ticks: 0, paused: 0, probes: 0, cargo: 0, strayOrders: 0, charged: {} }
  const run = { arm, regime, seed, ...counts, calibrations: [], evaluations: [], world: {}, batteries: [] }
  const cues = new Map()
  let incumbent
  for (const { type, data, rev } of events) {
    const calibration = run.calibrations.at(-1)
    for (const [unit, count] of Object.entries(data.cost ?? {}))
      run.charged[unit] = (run.charged[unit] ?? 0) + count
    if (type === 'commit') {
      run.ticks++
      for (const [forager, site] of data.action.send)
        if (policyAction(incumbent, cues.get(forager)) !== site) run.strayOrders++
    } else if (type === 'probe' && data.action.sample === 'fitting') {
      run.calibrations.push({ tick: run.ticks, rev, order: [], incumbent })
    } else if (type === 'receipt') {
      const { action } = events[data.of].data
      const { paused, arrived = [], ready = [] } = data.consequence
      if (action.sample) {
        calibration[action.sample] = data.consequence
        calibration.order.push(action.sample)
        run.probes += sum(data.consequence.map(({ yields }) => yields.length))
      }
      if (action.evaluate)
        run.evaluations.push({
          tick: run.ticks,
          rev,
          answer: data.consequence,
          ...events[rev - 1].data.values,
        })
      if (paused) run.paused++
      for (const [forager, ...read] of ready) cues.set(forager, read)
      for (const [forager, harvest, battery] of arrived) {
        run.cargo += Math.max(0, harvest)
        run.batteries[forager] = battery
      }
    } else if (type === 'metric' && data.world !== undefined) Object.assign(run.world, data.values)
    else if (type === 'metric') Object.assign(calibration, data.values)
    else if (type === 'candidate' && !calibration) incumbent = { id: `${stream}@${rev}`, ...data.value }
    else if (type === 'candidate') {
      calibration.candidate = { id: `${stream}@${rev}`, parents: data.parents, ...data.value }
      calibration.order.push(type)
    } else if (['promotion', 'rejection', 'rollback'].includes(type)) {
      calibration.order.push(type === 'promotion' ? 'promoted' : type)
      calibration[type === 'rollback' ? type : 'decision'] = data
      if (type === 'promotion') incumbent = calibration.candidate
    } else if (type === 'output') run.final = { output: data.value, incumbent }
  }
  return run
}

describe('the full study, recounted from its events', () => {
  let runs
  let study
  const of = (...arms) => runs.filter(({ arm }) => arms.includes(arm))

  beforeAll(async () => {
    const { ledger } = await record('forage')
    runs = [...rawRuns(ledger)].map(([stream, events]) => recount(stream, events))
    study = {}
    for (const { stream, data } of rawEvents(ledger))
      if (stream === 'study/forage') Object.assign(study, data)
  })

  test('24 seeds × 4 regimes × 4 arms each pay for 864 probes and lose 32 of 384 ticks', () => {
    expect(runs).toHaveLength(384)
    expect(distinct(runs.map(({ seed }) => seed))).toHaveLength(24)
    expect(distinct(runs.map((run) => [run.ticks, run.probes, run.paused, run.charged.pausedTicks]))).toEqual(
      [[384, 864, 32, 32]],
    )
    expect(sum(runs.map(({ probes }) => probes))).toBe(331_776)
    expect(distinct(runs.map(({ calibrations }) => calibrations.map(({ tick }) => tick)))).toEqual([
      Array.from({ length: 16 }, (_, index) => 24 * index),
    ])
  })

  test('there are 6,144 lineage entries, and each candidate comes before its promotion sample', () => {
    const entries = (some) => some.flatMap(({ calibrations }) => calibrations)
    expect(entries(runs)).toHaveLength(6144)
    expect(entries(of('mutation', 'random'))).toHaveLength(3072)
    const orders = (...arms) => distinct(entries(of(...arms)).map(({ order }) => order.join(' '))).sort()
    const start = 'fitting candidate promotion'
    expect(orders('fixed')).toEqual([`${start} rejection`])
    expect(orders('memory')).toEqual([`${start} promoted`])
    expect(orders('mutation', 'random')).toEqual([`${start} promoted`, `${start} rejection rollback`])
    expect(
      entries(runs).filter(({ candidate, incumbent }) => candidate.parents.join() !== incumbent.id),
    ).toEqual([])
    expect(
      distinct(entries(runs).map(({ fitting, promotion }) => [fitting.length, promotion.length])),
    ).toEqual([[12, 6]])
    const shared = ({ fitting, promotion }) => distinct([...fitting, ...promotion]).length < 18
    expect(entries(runs).filter(shared)).toEqual([])
  })

  test('each gate decision follows from the samples in the log', () => {
    const seen = new Set()
    for (const { calibrations } of of('mutation', 'random')) {
      let bank = [[], [], []]
      for (const { candidate, incumbent, fitting, promotion, order, rollback, winner } of calibrations) {
        const lead = (sample) =>
          sum(
            sample.map(
              ({ cues, yields }) =>
                yields[policyAction(candidate, cues)] - yields[policyAction(incumbent, cues)],
            ),
          )
        // In whole hundredths: a mean gain above 0.005, and no mean loss above 0.10.
        const gains = 2 * lead(promotion) > promotion.length
        const retains = bank.every((bucket) => -lead(bucket) <= 10 * bucket.length)
        seen.add(
          [order.includes('promoted'), gains, retains, winner === 0, rollback?.to === incumbent.id].join(),
        )
        const bucketOf = ({ cues }) => cues.indexOf(Math.max(...cues))
        bank = bank.map((kept, bucket) =>
          [...kept, ...fitting.filter((each) => bucketOf(each) === bucket)].slice(-24),
        )
      }
    }
    // Promoted, gains, retains, the winner is the incumbent, rolled back.
    expect([...seen].sort()).toEqual([
      'false,false,false,false,true',
      'false,false,true,false,true',
      'false,false,true,true,true',
      'false,true,false,false,true',
      'true,true,true,false,false',
    ])
  })

  test('a mutant differs from its parent in at most 3 entries', () => {
    const most = (arm) =>
      Math.max(
        ...of(arm).flatMap(({ calibrations }) =>
          calibrations.map(
            ({ candidate, incumbent }) =>
              candidate.weights.filter((weight, at) => weight !== incumbent.weights[at]).length,
          ),
        ),
      )
    expect(['fixed', 'mutation', 'random'].map(most)).toEqual([0, 3, 12])
  })

  test('every order follows the incumbent, which is kept raw at the end', () => {
    expect(sum(runs.map(({ strayOrders }) => strayOrders))).toBe(0)
    for (const { final } of runs) expect(final.incumbent).toMatchObject(final.output)
  })

  test('paired arms get the same samples, and the searches spend the same', () => {
    const samples = ({ calibrations }) =>
      JSON.stringify(calibrations.map(({ fitting, promotion }) => [fitting, promotion]))
    for (const run of of('mutation')) {
      const paired = runs.filter(({ regime, seed }) => regime === run.regime && seed === run.seed)
      expect(new Set(paired.map(samples)).size).toBe(1)
      expect(paired.find(({ arm }) => arm === 'random').charged).toEqual(run.charged)
      expect(run.charged).toMatchObject({ candidates: 256, diagnosticPolicyEvaluations: 1024 })
      expect(run.charged.trainingPolicyEvaluations).toBeGreaterThan(16 * (16 * 12 + 2 * 6))
    }
    const unsearched = { diagnosticPolicyEvaluations: 1024 + 16 * 6, pausedTicks: 32 }
    for (const { charged } of of('fixed')) expect(charged).toEqual(unsearched)
    for (const { charged } of of('memory')) expect(charged).toEqual({ ...unsearched, memoryRowUpdates: 192 })
  })

  test('work and energy add up, and calibration takes nothing from a battery', () => {
    for (const { world, cargo, batteries } of runs) {
      expect([world.cargo, world.externalEnergy]).toEqual([cargo / 100, 34.56])
      expect(world.onboardEnergy).toBe((2 * world.travelTicks + 25 * world.toxicHarvests) / 100)
      expect(world.energySpent).toBeCloseTo(world.onboardEnergy + 34.56, 10)
      expect(Math.min(...batteries)).toBeGreaterThanOrEqual(0)
      // Where every forager ended at the station, the last batteries seen are the final ones.
      if (world.grounded === 18) expect(world.onboardEnergy).toBe((18 * 800 - sum(batteries)) / 100)
    }
    expect(runs.some(({ world }) => world.grounded === 18)).toBe(true)
  })

  test('the evaluator runs before the incoming calibration, and answers nothing', () => {
    for (const { evaluations, calibrations, world } of runs) {
      expect(evaluations.map(({ tick, answer }) => [tick, answer])).toEqual(
        [96, 192, 288, 384].map((tick) => [tick, []]),
      )
      expect([0, 1, 2].every((phase) => evaluations[phase].rev < calibrations[4 * phase + 4].rev)).toBe(true)
      expect(world.forgetting).toBe(evaluations[0].heldOutA - evaluations[2].heldOutA)
    }
  })

  test('the verdicts are those of the frozen criterion', () => {
    const scores = (arm, regime, name) =>
      of(arm)
        .filter((run) => run.regime === regime)
        .sort((first, second) => first.seed - second.seed)
        .map(({ world }) => world[name])
    const wins = REGIMES.filter((regime) => {
      const random = scores('random', regime, 'heldOut')
      const differences = scores('mutation', regime, 'heldOut').map((score, at) => score - random[at])
      return lowerBound(differences, 2.069) > 0
    })
    const retains = REGIMES.every((regime) => mean(scores('mutation', regime, 'forgetting')) <= 0.1)
    const verdict = (holds) => (holds ? 'supported' : 'not supported')
    expect(study.verdicts).toEqual({
      beatsRandom: verdict(wins.length >= 2),
      retainsA: verdict(retains),
      budgetsMatch: 'supported',
      mutationAdvantage: verdict(wins.length >= 2 && retains),
    })
  })

  test('only named continuous scores have a tolerance, of 2ε and 32ε together', () => {
    const { tolerances } = study.plan
    expect(distinct(Object.values(tolerances))).toEqual([{ absolute: 2 ** -51, relative: 2 ** -47 }])
    const recorded = Object.assign(
      {},
      ...runs.flatMap(({ world, calibrations }) => [world, calibrations[15]]),
    )
    for (const name of Object.keys(tolerances)) expect(recorded).toHaveProperty(name)
    for (const name of ['cargo', 'energySpent', 'toxicHarvests', 'winner'])
      expect(tolerances).not.toHaveProperty(name)
  })
})

test('the quick plan passes an audit, blind replay included', async () => {
  const { ledger } = await record('forage', '--quick')
  const { status, stdout } = await antelog(['audit', '--ledger', ledger])
  expect(stdout).toMatch(/IDENTICAL.*48 runs[\s\S]*BLIND.*48 runs/)
  expect(status).toBe(0)
})
