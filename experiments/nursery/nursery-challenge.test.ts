import { beforeAll, describe, expect, it } from 'vitest'
import { antelog, record } from '../../testing/command.ts'
import { type RawEvent, rawRuns } from '../../testing/events.ts'
import { episodesOf, metricOf } from '../../testing/steps.ts'

let ledger: string
let runs: Map<string, RawEvent[]>

beforeAll(async () => {
  ledger = (await record('nursery-challenge')).ledger
  runs = rawRuns(ledger)
})

const eventsOf = (arm: string) => runs.get(`run/nursery-challenge/${arm}/4000`)!

function seasons(arm: string, stage: string, generation?: number) {
  return episodesOf(eventsOf(arm))
    .map((events) => ({
      ...events[0].data.labels,
      viability: metricOf(events, 'viability'),
      layout: metricOf(events, 'layout'),
    }))
    .filter((season) => season.stage === stage && (generation ?? season.generation) === season.generation)
}

function candidates(arm: string, lineage: string) {
  const promoted = eventsOf(arm).flatMap(({ type, data }) => (type === 'promotion' ? [data.candidate] : []))
  return eventsOf(arm)
    .filter(({ type, data }) => type === 'candidate' && data.lineage === lineage)
    .map(({ stream, rev, data }) => ({
      ...data,
      id: `${stream}@${rev}`,
      promoted: promoted.includes(`${stream}@${rev}`),
    }))
}

describe.each(['ungated', 'gated'])('the %s version', (arm) => {
  it('tries four mutations of the parent in four generations, and selects the admitted one nearest 65%', () => {
    let [parent, ...children] = candidates(arm, 'environment')
    expect(children).toHaveLength(16)
    for (const generation of [1, 2, 3, 4]) {
      const brood = children.slice(4 * generation - 4, 4 * generation)
      const tried = seasons(arm, 'select', generation)
      const [nearest] = tried
        .filter(({ viability }) => viability >= 0.2 && viability <= 0.95)
        .sort((left, right) => Math.abs(left.viability - 0.65) - Math.abs(right.viability - 0.65))
      expect(brood.map(({ parents }) => parents)).toEqual(Array(4).fill([parent.id]))
      expect(brood.map(({ promoted }) => promoted)).toEqual(tried.map((season) => season === nearest))
      parent = brood.find(({ promoted }) => promoted) ?? parent
    }
  })

  it('inherits the learning of one season in each generation, and no more', () => {
    let [incumbent, ...proposals] = candidates(arm, arm)
    expect(proposals).toHaveLength(4)
    for (const proposal of proposals) {
      expect(proposal.parents).toEqual([incumbent.id])
      const learned = proposal.value.transitions - incumbent.value.transitions
      expect(learned > 0 && learned <= 192).toBe(true)
      if (proposal.promoted) incumbent = proposal
    }
  })

  it('reports the capabilities that its seasons show', () => {
    const [before, after] = ['report-before', 'report-after'].map((stage) => seasons(arm, stage))
    expect(before.map(({ exposed }) => exposed)).toEqual(Array(5).fill(true))
    expect(after.map(({ layout }) => layout)).toEqual(before.map(({ layout }) => layout))
    const count = (had: boolean, has: boolean) =>
      before.filter(
        ({ viability }, index) => viability >= 0.85 === had && after[index].viability >= 0.85 === has,
      ).length
    const reported = ['kept', 'lost', 'gained'].map((name) => metricOf(eventsOf(arm), name))
    expect(reported).toEqual([count(true, true), count(true, false), count(false, true)])
  })
})

it('promotes every proposal with no gate, and with one only those that hold five other cases', () => {
  expect(
    candidates('ungated', 'ungated')
      .slice(1)
      .map(({ promoted }) => promoted),
  ).toEqual(Array(4).fill(true))
  expect(seasons('ungated', 'gate')).toEqual([])

  let incumbent = seasons('gated', 'gate', 0)
  const cases = [...incumbent, ...seasons('gated', 'report-before')]
  expect(new Set(cases.map(({ layout }) => JSON.stringify(layout.after))).size).toBe(10)
  for (const [index, { promoted }] of candidates('gated', 'gated').slice(1).entries()) {
    const tried = seasons('gated', 'gate', index + 1)
    expect(tried).toHaveLength(5)
    expect(promoted).toBe(
      tried.every(({ viability }, place) => incumbent[place].viability - viability <= 0.02),
    )
    if (promoted) incumbent = tried
  }
})

it('audits', async () => {
  expect((await antelog(['audit', '--ledger', ledger])).status).toBe(0)
})
