import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, it } from 'vitest'
import { antelog, record } from '../../testing/command.ts'
import { type RawEvent, rawRuns } from '../../testing/events.ts'
import { scratch } from '../../testing/scratch.ts'
import { metricOf, stepsOf } from '../../testing/steps.ts'
import { FAMILIAR, photograph } from './camera.ts'
import { packFrame, unpackFrame } from './frames.ts'
import { startProcess } from './learner-process.ts'
import { withLearner } from './pixel-learner.ts'

/** A learner's file, which answers with the value of `answer`. `count` is the number of requests before. */
function learnerFile(answer: string): string {
  const source = `let count = 0
    require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
      const request = JSON.parse(line)
      console.log(JSON.stringify(${answer}))
      count++
    })`
  return join(scratch({ 'my learner.cjs': source }), 'my learner.cjs')
}

describe('the full study', () => {
  let runs: RawEvent[][]
  const select = (part: string) => runs.filter(([{ stream }]) => stream.includes(part))
  beforeAll(async () => {
    runs = [...rawRuns((await record('nursery-pixels')).ledger).values()]
  })

  it('trains for 1,536 actions, and then takes 192 on each of eight seeds in three ways', () => {
    const counts = (part: string) => select(part).map((events) => stepsOf(events).length)
    expect(counts('/train/')).toEqual([1536])
    for (const part of [
      '/evaluate/trained/familiar/',
      '/evaluate/untrained/familiar/',
      '/transfer/trained/changed/',
    ])
      expect(counts(part)).toEqual(Array(8).fill(192))
    expect(metricOf(select('/train/')[0], 'learner')).toMatch(/^substitute/)
  })

  it('gives the learner only a picture, a reward and two flags', () => {
    const sights = stepsOf(runs.flat()).map(({ receipt }) => receipt.consequence)
    expect(new Set(sights.map((sight) => Object.keys(sight).join()))).toEqual(
      new Set(['first,frame,last,reward']),
    )

    const [events] = select('/evaluate/trained/')
    const [{ moisture, valve, shade }, { rain, heat }] = [
      metricOf(events, 'truth'),
      metricOf(events, 'layout'),
    ]
    const { colours, bands } = stepsOf(events)[99].receipt.consequence.frame
    const readings = {
      moisture: moisture[100],
      valve: valve[100],
      shade: shade[100],
      rain: rain[100],
      heat: heat[100],
    }
    const recorded = unpackFrame({ colours, bands: Uint8Array.fromBase64(bands.$array.data) })
    expect(recorded.equals(photograph(readings, FAMILIAR))).toBe(true)
  })

  it('ends each evaluation with the weights that training gave its arm', () => {
    const weights = select('/train/')[0].find(({ type }) => type === 'output')!.data.value
    expect(weights.trained).not.toEqual(weights.untrained)
    for (const events of [...select('/evaluate/'), ...select('/transfer/')])
      expect(metricOf(events, 'weights')).toEqual(weights[events[0].data.labels.arm])
  })
})

it('audits the substitute as identical and blind', async () => {
  const audit = await antelog(['audit', '--ledger', (await record('nursery-pixels', '--quick')).ledger])
  expect(audit.stdout).toMatch(/IDENTICAL: replay of nursery-pixels.*\n.*BLIND/)
  expect(audit.status).toBe(0)
})

it.each([
  ['learner=5', 'learner: expected a command line'],
  ['learner=["python",5]', 'learner: expected a command line'],
  ['trainingSeasons=9', 'trainingSeasons: expected a whole number from 0 to 8, got 9'],
])('refuses --param %s before it freezes a plan', async (param, message) => {
  const { status, stderr } = await antelog(['freeze', 'nursery-pixels', '--param', param], { cwd: scratch() })
  expect(stderr).toContain(message)
  expect(status).toBe(2)
})

it("runs a user's file that is longer than a command line may be, and then removes its copy", async () => {
  const source = `// ${'long '.repeat(100_000)}
    process.stdin.once('data', () => console.log(JSON.stringify({ name: import.meta.filename })))`
  let copy
  await withLearner({ params: { learner: '' }, file: () => Buffer.from(source) }, async ({ start }) => {
    copy = await start(1, false)
    expect(existsSync(copy)).toBe(true)
  })
  expect(existsSync(copy)).toBe(false)
})

describe("a user's command", () => {
  it('is recorded, caught changing its weights, and audited without it', async () => {
    const file = learnerFile("{ name: 'mine', action: count % 5, weights: btoa(count), updates: 0 }")
    const command = `learner=${JSON.stringify([process.execPath, file])}`
    const { ledger, results } = await record('nursery-pixels', '--quick', '--param', command)
    expect(results.runs.completed).toBe(7)
    expect(results.verdicts.map(({ verdict }) => verdict)).toEqual(['not supported', 'not supported'])

    rmSync(file)
    const audit = await antelog(['audit', '--ledger', ledger])
    expect(audit.stdout).toMatch(/outside answers were taken from the log/)
    expect(audit.stdout).toMatch(/Not shown[\s\S]*blind .* outside answers were played back/)
    expect(audit.status).toBe(0)
  })

  const frame = packFrame(photograph({ moisture: 0.5, valve: 0, shade: 0, rain: 0, heat: 0 }, FAMILIAR))

  /** The actions of three steps, in a run whose log already holds the `recorded` answers. */
  async function threeActions(learner: string | string[], recorded: string[] = []): Promise<string[]> {
    async function probe(_action, perform) {
      const answer = recorded.shift()
      if (answer === 'uncertain') throw Object.assign(new Error(), { code: answer })
      return answer ?? perform()
    }
    const actions: string[] = []
    await withLearner({ params: { learner }, probe }, async ({ choose }) => {
      while (actions.length < 3) actions.push(await choose({ frame, reward: 0, first: false, last: false }))
    })
    return actions
  }
  const answering = (answer: string) => [process.execPath, learnerFile(answer)]

  it('is brought up to date when a run resumes, and must repeat itself', async () => {
    const counting = answering('{ action: count }')
    expect(await threeActions(counting, ['hold', 'open', 'uncertain'])).toEqual(['hold', 'open', 'close'])
    await expect(threeActions(counting, ['hold', 'drain'])).rejects.toThrow('did not repeat its actions')
  })

  it.each([
    ['{ action: 5 }', 'a whole number from 0 to 4'],
    ["{ action: '1' }", 'a whole number from 0 to 4'],
    ["console.log('Loading')", 'not JSON'],
    ['process.exit(3)', 'ended with status 3'],
  ])('that answers %s is told so', async (answer, message) => {
    await expect(threeActions(answering(answer))).rejects.toThrow(message)
  })

  it.each([
    [`{ weights: "b'AAAA'", updates: 0 }`, '"weights" in base64'],
    ['{ updates: 0 }', '"weights" in base64'],
    ["{ weights: 'AAAA', updates: -1 }", 'a count of "updates"'],
  ])('that saves %s is told so', async (answer, message) => {
    const run = { params: { learner: answering(answer) }, probe: (_action, perform) => perform() }
    await expect(withLearner(run, ({ save }) => save())).rejects.toThrow(message)
  })

  it('that does not exist is named as the cause', async () => {
    await expect(threeActions('no-such-learner --fast')).rejects.toThrow('could not be started (ENOENT)')
  })

  it('that hangs is stopped at the limit', async () => {
    const learner = startProcess([process.execPath, '--eval', 'setInterval(() => {}, 1000)'], 0.05)
    await expect(learner.ask({})).rejects.toThrow('passed its limit')
  })
})
