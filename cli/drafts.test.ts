import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { runStudy, verify } from '../index.ts'
import { recordAnswers, says } from '../testing/answered.ts'
import { antelog } from '../testing/command.ts'
import { forge, unsealed } from '../testing/forge.ts'
import { scratch } from '../testing/scratch.ts'
import { recordTrial, studyFile } from '../testing/studies.ts'

// A draft that cannot be replayed, and its mended version.
let ledger: string
const mended = studyFile('run.metric({ x: 0.5 }) // é\r', 'params: { rate: 1 }')
const call = (...args: string[]) => antelog([...args, '--ledger', ledger])

beforeAll(async () => {
  ledger = (await recordTrial('run.metric({ x: Math.random() })')).ledger
  await runStudy(mended, { ledger })
})

test('an audit of one version says that the others were not run', async () => {
  expect((await call('audit')).status).toBe(1)
  const { status, stdout } = await call('audit', '--studies', 'trial.2')
  expect([status, stdout]).toEqual([0, expect.stringContaining('Audit PASSED, for trial.2 alone')])
  expect(stdout).toMatch(/Not shown.*trial: its code was not run/s)
  expect((await call('audit', '--studies', 'trial.3')).status).toBe(2)
})

test('a query of several versions keeps them apart', async () => {
  const { rows } = (await call('metrics', 'trial*', 'x', '--json')).json
  expect(rows.map(({ labels }) => labels.study)).toEqual(['trial', 'trial.2'])
})

test('the sources come back as written, and only where they have the frozen hash', async () => {
  expect((await call('show', 'trial.2', '--sources', '--json')).json).toEqual({
    'trial.ts': readFileSync(mended, 'utf8'),
  })
  const [frozen] = unsealed(ledger)
  frozen.data.sources['trial.ts'] = '0'.repeat(64)
  const forged = forge([frozen], { blobsFrom: ledger })
  expect((await antelog(['show', 'trial', '--sources', '--ledger', forged])).stdout).toContain(
    'holds no text',
  )
})

test('answers count as sealed only for a study that has no others', async () => {
  const acting = 'await run.world(() => ({ step: () => 1 })).act(1)'
  const { ledger } = await recordTrial(acting)
  await runStudy(studyFile(acting, 'sealed: true'), { ledger })
  await recordAnswers(ledger)
  const { shown, notShown } = await verify({ ledger })
  expect([says(shown, 'sealed'), says(notShown, 'sealed')]).toEqual([
    [expect.stringMatching(/^trial\.2, exploratory runs: .* 4 answers/)],
    [expect.stringMatching(/^trial: 1 of 1 answer/)],
  ])
  expect(says(notShown, 'identical').at(-1)).toContain('exploratory runs were not run again')
})

test('a failed audit marks each verdict, and a contradicted one makes no claim supported', async () => {
  const { ledger: other } = await recordTrial(
    'run.metric({ x: 1 })',
    `claims: { c: { test: 'x > 0', requires: ['identical'] } }`,
  )
  const { stdout } = await antelog(['audit', other, '--checkpoint', join(ledger, 'checkpoint')])
  expect(stdout).toContain('Claim c: CONDITIONAL by the recorded values, but this audit FAILED')
})

test('exec refuses a command whose options it would take for its own, and verify says what a report is not', async () => {
  const cwd = scratch({ 'report.html': '<!DOCTYPE html>' })
  const taken = await antelog(['exec', 'node', 'train.js', '--env', 'Acrobot'], { cwd })
  expect([taken.status, taken.stderr]).toEqual([2, expect.stringContaining('put -- before the command')])
  expect((await antelog(['verify', 'report.html'], { cwd })).stderr).toContain('is no ledger, bundle')
})

test('an option that is given twice is refused, and a comparison is not rounded into a tie', async () => {
  const twice = await call('metrics', 'trial', '--by', 'arm', '--by', 'seed')
  expect([twice.status, twice.stderr]).toEqual([2, expect.stringContaining('is given twice')])
  const file = studyFile('run.metric({ x: 0.949999 })', `claims: { c: 'x > 0.95' }`)
  expect((await antelog(['run', file, '--ledger', scratch()])).stdout).toContain('(0.949999 against 0.95)')
})
