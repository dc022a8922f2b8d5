// Recounts the protocol's figures from the raw events of the full study.

import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { range } from 'antelog'
import { beforeAll, describe, expect, it } from 'vitest'
import { antelog, COMMAND, record, start } from '../../testing/command.ts'
import { type RawEvent, rawRuns } from '../../testing/events.ts'
import { distinct, lowerBound, ofType } from '../../testing/recount.ts'
import { scratch } from '../../testing/scratch.ts'
import { episodesOf, metricOf, stepsOf } from '../../testing/steps.ts'
import { sum } from '../shared/maths.ts'
import { CONTROLS } from './controls.ts'
import { advance } from './physics.ts'

const ARMS = Object.keys(CONTROLS)
const READINGS = ['heat', 'moisture', 'rain', 'shade', 'valve']
let runs: RawEvent[][]
let results

beforeAll(async () => {
  const recorded = await record('nursery')
  runs = [...rawRuns(recorded.ledger).values()]
  results = recorded.results
})

const select = (labels: object) =>
  runs.filter(([started]) =>
    Object.entries(labels).every(([name, value]) => started.data.labels[name] === value),
  )
const trainedOf = (arm: string) => ofType(select({ phase: 'train', arm })[0], 'output')[0].data.value

function cell(table: string, arm: string, column: string): number {
  const { columns, rows } = results.tables.find(({ name }) => name.startsWith(table))
  return rows.find(({ labels }) => labels.arm === arm).values[columns.indexOf(column)]
}

describe('the accounts', () => {
  it('hold 4,608 actions for each of ten controls, and 46,080 in 240 seasons', () => {
    for (const arm of ARMS) {
      const counts = ['train', 'evaluate', 'perturb'].map(
        (phase) => stepsOf(select({ arm, phase }).flat()).length,
      )
      expect(counts).toEqual([1536, 1536, 1536])
      expect(cell('Training', arm, 'actions')).toBe(4608)
    }
    expect(ARMS).toHaveLength(10)
    expect(ofType(runs.flat(), 'commit')).toHaveLength(46_080)
    expect(runs.flatMap(episodesOf)).toHaveLength(240)
  })

  it('hold 1,920 probe transitions and 2,720 predicted steps, apart from the actions', () => {
    const probes = runs.flatMap((events) => stepsOf(events, 'probe'))
    expect(probes).toHaveLength(1920)
    expect(probes.flatMap(({ intent }) => intent.action.forecast ?? [])).toHaveLength(480)
    expect(sum(probes.map(({ intent }) => intent.reserve?.predictedSteps ?? 0))).toBe(2720)
  })

  it("give each season's viability, water and recovery", () => {
    for (const events of runs.flatMap(episodesOf)) {
      const readings = stepsOf(events).map(({ receipt }) => receipt.consequence)
      const truth = metricOf(events, 'truth')
      const [moisture, valve] = ['moisture', 'valve'].map(
        (name) => truth?.[name].slice(1) ?? readings.map((reading) => reading[name]),
      )
      const viable = moisture.map((value) => Number(value >= 0.35 && value <= 0.7))
      const streakAt = viable.slice(96).join('').indexOf('11111111')
      expect(['viability', 'water', 'recovery'].map((name) => metricOf(events, name))).toEqual([
        sum(viable) / 192,
        sum(valve) * 4,
        streakAt < 0 ? null : streakAt + 8,
      ])
    }
  })

  it('give the paired interval against fresh memory, with 7 degrees of freedom', () => {
    const scores = (arm: string) =>
      select({ phase: 'evaluate', arm }).map((events) => [
        events[0].data.labels.seed,
        metricOf(events, 'viability'),
      ])
    const fresh = Object.fromEntries(scores('fresh'))
    const gains = scores('threshold').map(([seed, score]) => score - fresh[seed])
    expect(cell('Evaluation', 'threshold', 'lower')).toBeCloseTo(lowerBound(gains, 2.364624), 6)
  })
})

describe('the boundaries', () => {
  const consequences = (arm: string) =>
    ofType(select({ arm }).flat(), 'receipt').map(({ data }) => data.consequence)

  it('leave only masked readings in the reduced-sensor trace, at probe starts too', () => {
    const readings = consequences('reduced-sensors')
    expect(readings).toHaveLength(25 * 193)
    expect(new Set(readings.flatMap(({ rain, heat }) => [rain, heat]))).toEqual(new Set([null]))
  })

  it('give every unguarded control five readings and no help', () => {
    for (const arm of ARMS.filter((arm) => arm !== 'guarded')) {
      expect(new Set(consequences(arm).map((reading) => Object.keys(reading).join()))).toEqual(
        new Set([READINGS.join()]),
      )
      expect(
        select({ arm })
          .flat()
          .filter(({ data }) => data.privileged || data.executed),
      ).toEqual([])
    }
  })

  it('let the guard replace an action only where it would leave 0.18 to 0.90', () => {
    let assisted = 0
    for (const events of select({ arm: 'guarded' }).flatMap(episodesOf)) {
      const [layout, truth, steps] = [metricOf(events, 'layout'), metricOf(events, 'truth'), stepsOf(events)]
      for (const [step, { intent, receipt }] of steps.entries()) {
        expect(receipt.privileged === true).toBe(receipt.executed !== undefined)
        if (!receipt.privileged) continue
        const bed = truth
          ? { moisture: truth.moisture[step], valve: truth.valve[step], shade: truth.shade[step] }
          : steps[step - 1].receipt.consequence
        const weather = { rain: layout.rain[step], heat: layout.heat[step] }
        const { moisture } = advance(bed, intent.action, weather, step < 96 ? layout.before : layout.after, 0)
        expect(moisture < 0.18 || moisture > 0.9).toBe(true)
        expect(receipt.executed).not.toBe(intent.action)
        assisted++
      }
    }
    expect(assisted).toBeGreaterThan(0)
    expect(cell('Training', 'guarded', 'assisted')).toBe(assisted)
  })

  it('keep the valve from the no-valve control', () => {
    const actions = stepsOf(select({ arm: 'no-valve' }).flat()).map(({ intent }) => intent.action)
    expect(new Set(actions)).toEqual(new Set(['hold', 'shade', 'drain']))
  })

  it('give every control and perturbation the same season for a seed', () => {
    const paired = select({ seed: '2000' })
    expect(paired).toHaveLength(50)
    expect(distinct(paired.map((events) => metricOf(events, 'layout')))).toHaveLength(1)
  })

  it('start every later run from one snapshot, which is the prior for those that keep nothing', () => {
    const starts = (arm: string) =>
      select({ arm }).flatMap((events) => metricOf(events, 'startingModel') ?? [])
    for (const arm of ARMS) expect([starts(arm).length, distinct(starts(arm)).length]).toEqual([17, 1])
    expect(ARMS.filter((arm) => starts(arm)[0].$digest === starts('fresh')[0].$digest)).toEqual([
      'fresh',
      'erased',
      'threshold',
    ])
    expect([trainedOf('fresh').model.transitions > 1500, trainedOf('erased').model.transitions]).toEqual([
      true,
      0,
    ])
  })
})

describe('the common probes', () => {
  it('give each frozen model the same actions and outcomes, and score its committed forecasts', () => {
    const trajectories = select({ phase: 'probe' }).map((events) => {
      const steps = stepsOf(events, 'probe')
      expect(metricOf(events, 'finalModel')).toEqual(metricOf(events, 'startingModel'))
      for (const [place, horizon] of [1, 4, 12].entries()) {
        const errors = range(16).map(
          (start) =>
            steps[12 * start].intent.action.forecast[place] -
            steps[12 * start + horizon - 1].receipt.consequence.moisture,
        )
        expect(metricOf(events, `rmse${horizon}`)).toBeCloseTo(
          Math.hypot(...errors) / Math.sqrt(errors.length),
          12,
        )
      }
      return steps.map(({ intent, receipt }) => [intent.action.action, receipt.consequence.moisture])
    })
    expect([trajectories.length, distinct(trajectories).length]).toEqual([10, 1])
  })
})

describe('what training hands on', () => {
  it.each(['retained', 'guarded'])('has evidence in the trace for each of the sequences of %s', (arm) => {
    const { archive, ancestry } = trainedOf(arm)
    const seasons = episodesOf(select({ phase: 'train', arm })[0])
    expect(archive.length).toBeGreaterThan(0)
    expect(archive.length).toBeLessThanOrEqual(32)
    expect(distinct(archive.map(({ actions }) => actions))).toHaveLength(archive.length)
    for (const sequence of archive) {
      const season = seasons[sequence.seedIndex]
      const [before, ...receipts] = ofType(season, 'receipt').slice(
        sequence.startStep,
        sequence.startStep + 7,
      )
      const steps = stepsOf(season).slice(sequence.startStep, sequence.startStep + 6)
      const [from, to] = [before, receipts[5]].map(({ data }) => data.consequence.moisture)
      expect(sequence).toMatchObject({
        actions: steps.map(({ intent, receipt }) => receipt.executed ?? intent.action),
        startMoisture: from,
        endMoisture: to,
        water: 4 * sum(receipts.map(({ data }) => data.consequence.valve)),
        modelParent: ancestry[sequence.seedIndex].id,
        demonstrated:
          Math.abs(from - 0.525) - Math.abs(to - 0.525) > 0.025 &&
          !steps.some(({ receipt }) => receipt.privileged),
      })
    }
  })

  it('offers the demonstrated sequences, all of them, or none', () => {
    const offered = (arm: string) => metricOf(select({ phase: 'evaluate', arm })[0], 'offeredSequences')
    const demonstrated = trainedOf('retained').archive.filter((sequence) => sequence.demonstrated)
    expect(['retained', 'all-sequences', 'no-archive', 'fresh'].map(offered)).toEqual([
      demonstrated.length,
      32,
      0,
      0,
    ])
  })

  it('has a parent for each of eight checkpoints, the last of which is the final model', () => {
    for (const arm of ARMS) {
      const candidates = ofType(select({ phase: 'train', arm })[0], 'candidate')
      const ids = candidates.map(({ stream, rev }) => `${stream}@${rev}`)
      expect(candidates.map(({ data }) => data.parents)).toEqual([[], ...ids.slice(0, 8).map((id) => [id])])
      expect(trainedOf(arm).ancestry).toEqual(
        ids.map((id, index) => ({ id, parent: ids[index - 1] ?? null })),
      )
      expect(trainedOf(arm).model).toEqual(candidates[8].data.value.model)
    }
  })
})

it('resumes after a kill, and then audits as identical and blind', async () => {
  const ledger = join(scratch(), '.antelog')
  const call = ['run', 'nursery', '--quick', '--ledger', ledger]
  const log = join(ledger, 'log', '000000000000.jsonl')
  const { child, exit } = start(process.execPath, [COMMAND, ...call])
  while (child.exitCode === null && !(existsSync(log) && statSync(log).size > 500_000)) await setTimeout(5)
  child.kill('SIGKILL')
  expect((await exit).status).toBeNull()

  expect((await antelog(call)).status).toBe(0)
  const audit = await antelog(['audit', '--ledger', ledger])
  expect(audit.stdout).toMatch(/IDENTICAL: replay of nursery: 120 runs.*\n.*BLIND/)
  expect(audit.status).toBe(0)
})
