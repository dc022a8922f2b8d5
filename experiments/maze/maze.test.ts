// Records both full studies with the built command, and recounts the protocol's figures from their raw events.

import { beforeAll, describe, expect, it } from 'vitest'
import { antelog, record } from '../../testing/command.ts'
import { type RawEvent, rawRuns } from '../../testing/events.ts'
import { dataOf } from '../../testing/recount.ts'
import { episodesOf } from '../../testing/steps.ts'
import { sum } from '../shared/maths.ts'

/** What a run or an episode did, from its commits, receipts and charges alone. */
function recount(events: RawEvent[]) {
  const receipts = dataOf(events, 'receipt')
  const { board } = receipts[0].consequence
  return {
    ...events[0].data.labels,
    board,
    rules: dataOf(events, 'metric')[0].values.rules,
    actions: dataOf(events, 'commit').length,
    transitions: sum(dataOf(events, 'charge').map(({ cost }) => cost.searchTransitions)),
    solved: receipts.at(-1).consequence.player === board.goal,
    privileged: receipts.some(({ privileged }) => privileged),
    status: events.at(-1).data.status,
  }
}

const attemptsOf = (events: RawEvent[]) => episodesOf(events).map(recount)

function expectWithinCaps(attempts, total: number) {
  expect(Math.max(...attempts.map(({ actions }) => actions))).toBeLessThanOrEqual(180)
  expect(Math.max(...attempts.map(({ transitions }) => transitions))).toBeLessThanOrEqual(30_000)
  expect(sum(attempts.map(({ actions }) => actions))).toBeLessThanOrEqual(total)
}

describe('maze', () => {
  let results
  let runs: RawEvent[][]
  const phase = (name: string) => runs.filter((events) => events[0].data.labels.phase === name)

  beforeAll(async () => {
    const recorded = await record('maze')
    results = recorded.results
    runs = [...rawRuns(recorded.ledger).values()]
  })

  it('holds 192 trials, 48 witnesses and 36 training rooms of one gate, all within their caps', () => {
    const [trials, witnesses] = [phase('trial').map(recount), phase('witness').map(recount)]
    const lessons = phase('train').flatMap(attemptsOf)
    expect([trials.length, witnesses.length, lessons.length]).toEqual([192, 48, 36])
    expect(lessons.every(({ board }) => board.gates.length === 1)).toBe(true)
    expectWithinCaps([...trials, ...witnesses, ...lessons], 49_680)
  })

  it('learns in training the true timing of each paint', () => {
    for (const events of phase('train')) {
      const truth = attemptsOf(events).map(({ board, rules }) => [board.paints[0], rules.timings[0]])
      expect(dataOf(events, 'output')[0].value).toEqual(Object.fromEntries(truth))
    }
  })

  it('gives all conditions and policies of a seed one geometry and one physics', () => {
    const rooms = [...phase('trial'), ...phase('witness')]
      .map(recount)
      .map(({ seed, board, rules }) => JSON.stringify([seed, { ...board, paints: [] }, rules.timings]))
    expect(new Set(rooms).size).toBe(12)
  })

  it('labels the witness privileged, and gives no learner anything of it', () => {
    expect(phase('witness').every((events) => recount(events).privileged)).toBe(true)
    for (const events of phase('trial')) {
      expect(recount(events).privileged).toBe(false)
      expect(events[0].data.inputs.map(({ stream }) => stream)).toEqual([expect.stringContaining('/train/')])
    }
  })

  it('keeps trials that used up their budget in the denominators and the means', () => {
    const trials = phase('trial').map(recount)
    const exhausted = trials.filter(({ status }) => status === 'exhausted')
    expect(exhausted.length).toBeGreaterThan(0)
    expect(exhausted.every(({ actions, transitions }) => actions === 180 || transitions === 30_000)).toBe(
      true,
    )
    expect(results.tables[0].rows).toHaveLength(4)
    for (const { labels, values } of results.tables[0].rows) {
      const own = trials.filter(({ arm }) => arm === labels.arm)
      expect(values).toEqual([
        48,
        own.filter(({ solved }) => solved).length,
        own.filter(({ status }) => status === 'exhausted').length,
        expect.closeTo(sum(own.map(({ actions }) => actions)) / 48),
        expect.closeTo(sum(own.map(({ transitions }) => transitions)) / 48),
      ])
    }
  })
})

describe('maze-curriculum', () => {
  let ledger: string
  let runs: RawEvent[][]

  /** Each generation's episodes, its evidence, and the decisions on its room and its palette. */
  const generationsOf = (events: RawEvent[]) =>
    [1, 2, 3, 4, 5, 6].map((number) => {
      const episodes = attemptsOf(events).filter(({ generation }) => generation === number)
      const evidence = events.find(({ type, data }) => type === 'metric' && data.step === number)
      const [roomDecision, palette, paletteDecision] = events.slice(evidence.rev + 1)
      const withRole = (...roles: string[]) => episodes.filter(({ role }) => roles.includes(role))
      return { episodes, withRole, evidence: evidence.data.values, roomDecision, palette, paletteDecision }
    })

  beforeAll(async () => {
    ledger = (await record('maze-curriculum')).ledger
    runs = [...rawRuns(ledger).values()]
  })

  it('runs 3 seeds × 6 generations within its caps, with privileged help for witnesses alone', () => {
    const episodes = runs.flatMap(attemptsOf)
    expect(runs).toHaveLength(3)
    expect(episodes.filter(({ privileged }) => privileged).map(({ role }) => role)).toEqual(
      Array(18).fill('witness'),
    )
    expectWithinCaps(episodes, 24_300)
  })

  it('admits a room exactly where it is witnessed, learnable and novel', () => {
    const decisions = new Set<string>()
    for (const events of runs) {
      const admitted: number[][] = []
      for (const { episodes, withRole, evidence, roomDecision, paletteDecision } of generationsOf(events)) {
        const panel = withRole('fresh', 'founder-repair', 'founder-assumption')
        const profile = panel.flatMap(({ solved, actions }) => [Number(solved), actions / 180])
        expect(evidence.profile).toEqual(profile)
        expect(profile).toHaveLength(6)
        const novel = admitted.every(
          (other) => Math.hypot(...other.map((value, at) => value - profile[at])) >= 0.08,
        )
        const learnable = episodes.some(
          ({ role, solved, actions }) => role !== 'witness' && solved && actions >= 12 && actions <= 150,
        )
        const admit = withRole('witness')[0].solved && learnable && novel
        expect([roomDecision.type, paletteDecision.type]).toEqual(
          Array(2).fill(admit ? 'promotion' : 'rejection'),
        )
        if (admit) admitted.push(profile)
        decisions.add(roomDecision.type)
      }
    }
    expect(decisions.size).toBe(2)
  })

  it('tries up to two donors where the resident needs over 28 actions, and descends from the best palette', () => {
    let donorTrials = 0
    for (const events of runs) {
      const palettes = [events.find(({ data }) => data.lineage === 'palettes')]
      for (const { withRole, palette, paletteDecision } of generationsOf(events)) {
        const [resident, ...donors] = withRole('resident', 'donor')
        expect(donors.length).toBeLessThanOrEqual(resident.solved && resident.actions <= 28 ? 0 : 2)
        const tried = [resident, ...donors].map((trial) => JSON.stringify(palettes[trial.palette].data.value))
        expect(new Set(tried).size).toBe(tried.length)
        const best = donors.reduce(
          (one, other) => (other.solved && (!one.solved || other.actions < one.actions) ? other : one),
          resident,
        )
        expect(palette.data.parents).toEqual([`${palette.stream}@${palettes[best.palette].rev}`])
        if (paletteDecision.type === 'promotion') palettes.push(palette)
        donorTrials += donors.length
      }
    }
    expect(donorTrials).toBeGreaterThan(0)
  })

  it('shows every room and palette in antelog lineage', async () => {
    const candidates = runs[0].filter(({ type }) => type === 'candidate')
    const { stdout } = await antelog(['lineage', runs[0][0].stream, '--ledger', ledger])
    expect(candidates).toHaveLength(2 * (1 + 6))
    for (const { stream, rev } of candidates) expect(stdout).toContain(`${stream}@${rev} `)
  })
})

it.each(['maze', 'maze-curriculum'])('audits the quick plan of %s', async (study) => {
  const { ledger } = await record(study, '--quick')
  expect((await antelog(['audit', '--ledger', ledger])).status).toBe(0)
})
