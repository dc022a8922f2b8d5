import { join } from 'node:path'
import * as E from 'fp-ts/lib/Either.js'
import { beforeAll, describe, expect, it } from 'vitest'
import { checkSource } from '../domain/source.ts'
import { hashLine } from '../events/hash.ts'
import { blob } from '../events/marks.ts'
import { recordAnswers } from '../testing/answered.ts'
import { antelog } from '../testing/command.ts'
import { rawLines, rawRuns } from '../testing/events.ts'
import { scratch } from '../testing/scratch.ts'

const studyOf = (fields: string) => `import { defineStudy } from 'antelog'
export default defineStudy({ world: 'echo', arms: ['only'], ${fields} })`

const cwd = scratch({
  'first.ts': studyOf(`name: 'first', conditions: ['dry', 'wet'], seeds: [7, 8],
    async run(run) { await run.world(() => ({ step: () => -0 })).act('hello') }`),
  'next.ts': studyOf(`name: 'next', seeds: 'from-run', params: { rev: 3 },
    check({ params, sourceEvents }) { if (!sourceEvents()[params.rev]) throw new Error('there is no such rev') },
    async run(run) {
      await run.world(({ seed, condition, params, sourceEvents }) => ({
        observe: () => ({ seed: String(seed), condition, taken: sourceEvents()[params.rev].data.consequence }),
      })).observe()
    }`),
  'train.py': '',
  'other.ts': studyOf(`name: 'other', world: 'elsewhere', seeds: 'from-run', run() {}`),
})
const ledger = join(cwd, '.antelog')
const SOURCE = 'run/first/only/wet/8'
const call = (...args: string[]) => antelog([...args, '--ledger', ledger], { cwd })

beforeAll(async () => {
  expect((await call('run', 'first.ts')).status).toBe(0)
  await recordAnswers(ledger)
})

describe('a study that starts from a recorded run', () => {
  it("gets that run's seed, condition and decoded events, and audits", async () => {
    expect((await call('run', 'next.ts', '--from', SOURCE, '--json')).json.from).toBe(SOURCE)
    const receipt = rawRuns(ledger)
      .get('run/next/only/wet/8')
      .find(({ type }) => type === 'receipt')
    expect(receipt.data.consequence).toEqual({ seed: '8', condition: 'wet', taken: { $num: '-0' } })
    expect((await call('audit')).status).toBe(0)
  })

  it.each([
    [['next.ts'], 'Name one with --from'],
    [['first.ts', '--from', SOURCE], 'lists its own seeds'],
    [['next.ts', '--from', 'run/first/only/wet/9'], 'Did you mean'],
    [['next.ts', '--from', 'study/first'], 'is not a run'],
    [['next.ts', '--from', 'tuning'], 'not a planned run of one seed'],
    [['train.py'], 'is no plan'],
    [['other.ts', '--from', SOURCE], 'ran in the world echo'],
    [['next.ts', '--from', SOURCE, '--param', 'rev=99'], 'next refuses its input: there is no such rev'],
  ])('refuses %j and records nothing', async (args, message) => {
    const before = [...rawLines(ledger)]
    expect(await call('run', ...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) })
    expect([...rawLines(ledger)]).toEqual(before)
  })

  it('breaks a rule where its copy is changed or cut, or its original is absent', () => {
    const lines = [...rawLines(ledger)].filter((line) => JSON.parse(line).stream === SOURCE)
    const ending = { hash: hashLine(lines.at(-1)) }
    const holds = (copy: string[], endingOf = () => ending) => {
      const events = blob(copy.map((line) => `${line}\n`).join(''))
      return E.isRight(checkSource({ from: { stream: SOURCE, events } }, endingOf))
    }
    expect(holds(lines)).toBe(true)
    expect(holds(lines.map((line) => line.replace('hello', 'howdy')))).toBe(false)
    expect(holds(lines.slice(1))).toBe(false)
    expect(holds(lines.slice(0, -1))).toBe(false)
    expect(holds([])).toBe(false)
    expect(holds(lines, () => undefined)).toBe(false)
  })
})
