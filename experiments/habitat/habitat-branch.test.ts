import { beforeAll, describe, expect, it } from 'vitest'
import { antelog, record } from '../../testing/command.ts'
import { rawLines, rawRuns } from '../../testing/events.ts'
import { dataOf } from '../../testing/recount.ts'
import { rewind } from './rewind.ts'

const ORIGINAL = 'run/habitat/evaluate/learned/supply/100'
/** A second thread would only compile the study again. */
const ONE_WORKER = ['--workers', '1']

let ledger: string
let runs

const branch = (from: string, tick: number | string) =>
  antelog([
    'run',
    'habitat-branch',
    '--from',
    from,
    '--param',
    `tick=${tick}`,
    '--ledger',
    ledger,
    '--json',
    ...ONE_WORKER,
  ])

beforeAll(async () => {
  ledger = (await record('habitat', '--quick', ...ONE_WORKER)).ledger
  runs = rawRuns(ledger)
})

describe('branching a recorded run', () => {
  it('makes a new study of ten branches, and leaves the original untouched', async () => {
    const before = [...rawLines(ledger)]
    const { json } = await branch(ORIGINAL, 201)
    expect(json).toMatchObject({ id: 'habitat-branch', from: ORIGINAL, runs: { planned: 12, completed: 12 } })
    const after = [...rawLines(ledger)]
    expect(before.every((line, position) => line === after[position])).toBe(true)
    expect(
      after.slice(before.length).filter((line) => JSON.parse(line).stream.startsWith('run/habitat/')),
    ).toEqual([])

    const heatOf = (events) => dataOf(events, 'receipt').flatMap(({ consequence }) => consequence.heat ?? [])
    const branches = [...rawRuns(ledger)].filter(([stream]) =>
      /^run\/habitat-branch\/(branch|diagnose)/.test(stream),
    )
    expect(branches).toHaveLength(10)
    for (const [, events] of branches)
      expect(heatOf(events)).toEqual(heatOf(runs.get(ORIGINAL)).slice(201, 297))
  })

  it('restores the very state and belief that the run saved at that tick', async () => {
    const live = runs.get('run/habitat/care/ensemble/delivery-a/0')
    const moment = dataOf(live, 'output')[0].value[1]
    const { json } = await branch(live[0].stream, moment.belief.tick)
    const restored = rawRuns(ledger).get(`run/${json.id}/restore/observer/delivery-a/0`)
    expect(dataOf(restored, 'world.saved')[0].state).toEqual(dataOf(live, 'world.saved')[1].state)
    expect(dataOf(restored, 'output')[0].value[0].belief).toEqual(moment.belief)
  })

  it("cuts the branches short at the episode's end", async () => {
    expect((await branch(ORIGINAL, 479)).json.runs).toMatchObject({ completed: 12, failed: 0 })
  })

  it("takes the carer's belief from after its calibration, and a twin's from what it was shown", () => {
    const calibration = 'run/habitat/calibrate/calibration/100'
    const { memory } = rewind(runs.get(calibration), 200)
    expect(memory.belief).toMatchObject({ tick: 182, ...dataOf(runs.get(calibration), 'output')[0].value })
    expect(memory.steps).toHaveLength(18)
    expect(rewind(runs.get(calibration), 0).memory).toMatchObject({ belief: { tick: 0 }, steps: [] })

    const twin = runs.get('run/habitat/diagnose/withheld-supply/supply/0')
    const start = dataOf(twin, 'metric').filter(({ values }) => values.habitat)[1].values.habitat.tick
    const { steps } = rewind(twin, start + 2).memory
    expect(steps.map(({ reading }) => reading.tank ?? reading.moisture)).toEqual([undefined, undefined])
  })

  it.each([480, -1, 1.5, 'soon'])('refuses the tick %s', (tick) => {
    expect(() => rewind(runs.get(ORIGINAL), tick)).toThrow('a whole number from 0 to 479')
  })

  it('refuses a run that this simulator does not reproduce', () => {
    const events = structuredClone(runs.get(ORIGINAL))
    dataOf(events, 'receipt')[9].consequence.heat += 0.001
    expect(() => rewind(events, 50)).toThrow('at tick 10 the run read heat')
  })

  it('refuses a run with no habitat before it records anything', async () => {
    const refused = await branch('run/habitat/compare/observer/supply/0', 200)
    expect(refused.status).toBe(2)
    expect(refused.stderr + refused.stdout).toContain('took no action in a habitat')
  })

  it('audits, together with the quick study', async () => {
    expect((await antelog(['audit', '--ledger', ledger, ...ONE_WORKER])).status).toBe(0)
  })
})
