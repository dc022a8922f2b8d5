// The replay of a command claims no more than it computed again.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { antelog, LIBRARY, start } from '../testing/command.ts'
import { project } from '../testing/project.ts'
import { scratch } from '../testing/scratch.ts'
import { studyFile } from '../testing/studies.ts'

const script = (body: string) => `import fs from 'node:fs'
import { openLedger } from '${LIBRARY}'
const run = await (await openLedger()).startRun('job')
${body}
await run.finish()`
const cached = (path: string) =>
  script(`if (!fs.existsSync('${path}') || !fs.readFileSync('${path}').length) {
  fs.mkdirSync('${join(path, '..')}', { recursive: true })
  fs.writeFileSync('${path}', String(Math.random()))
}
run.metric({ score: Number(fs.readFileSync('${path}', 'utf8')) })`)
const EXEC = ['exec', '--', 'node', 'job.mjs']
const READ_BACK = /Not shown.*did not read back/s

test.each([
  ['model', 'model'],
  ['old/model', 'old/model'],
  ['new/deep/model', 'new'],
])('a checkpoint that the recording made at %s is not there to be read back', async (path, created) => {
  const lab = project({ 'job.mjs': cached(path), 'old/data': '' })
  await lab.call(EXEC)
  expect(lab.events('run/job.mjs')[1]!.data).toEqual({ created: [created] })
  const { status, stdout } = await lab.call(['replay', 'job'])
  expect([status, stdout]).toEqual([1, expect.stringContaining(`during the recording: ${created}\n`)])
  expect((await lab.call(['replay', 'job', '--in-place'])).stdout).toContain(`recorded run: ${created}\n`)
})

test('a checkpoint from before the recording stays, and a plain name is said to mean the first run', async () => {
  const lab = project({ 'job.mjs': cached('model') })
  const ledger = { ANTELOG_LEDGER: 'mine' }
  await lab.call(EXEC, ledger)
  await lab.call(EXEC, ledger)
  const second = await lab.call(['replay', 'job.2'], ledger)
  expect(second).toMatchObject({ status: 0, stderr: '', stdout: expect.not.stringMatching(READ_BACK) })
  expect((await lab.call(['replay', 'job'], ledger)).stderr).toContain('The latest is job.2.')
})

test('an output folder that the command makes itself is not made for it', async () => {
  const lab = project({ 'job.mjs': script(`fs.mkdirSync('out'); fs.writeFileSync('out/a', 'A')`) })
  await lab.call(EXEC.toSpliced(1, 0, '--output', 'out'))
  expect((await lab.call(['replay', 'job'])).stdout).toMatch(/^IDENTICAL.* 1 output file/)
})

test('a file that the recording changed is named, since its old bytes are gone', async () => {
  const lab = project({ 'job.mjs': cached('cache'), cache: '' })
  await lab.call(EXEC)
  expect((await lab.call(['replay', 'job'])).stdout).toMatch(/Not shown.*read back.*recorded run: cache\n/s)
})

test('a huge folder is passed over, the rest is still watched, and the report says so', async () => {
  const lab = project({ 'job.mjs': cached('model') })
  mkdirSync(join(lab.cwd, 'data'))
  for (let index = 0; index <= 5000; index++) writeFileSync(join(lab.cwd, 'data', `${index}`), '')
  await lab.call(EXEC)
  expect(lab.events('run/job.mjs')[1]!.data).toEqual({ created: ['model'], partial: true })
  expect((await lab.call(['replay', 'job'])).stdout).toMatch(/Not shown.*too many/s)
})

test('only so many new files are noted', async () => {
  const lab = project({ 'job.mjs': script(`for (let i = 0; i <= 1000; i++) fs.writeFileSync('f' + i, '')`) })
  await lab.call(EXEC)
  const { created, partial } = lab.events('run/job.mjs')[1]!.data
  expect([created.length, partial]).toEqual([1000, true])
})

test('with no exec, the report says that the files of the recorded run are not known', async () => {
  const lab = project({ 'job.mjs': cached('model') })
  await start('node', ['job.mjs'], lab).exit
  expect((await lab.call(['replay', 'job', '--', 'node', 'job.mjs'])).stdout).toMatch(READ_BACK)
})

test.each([
  ['no run', 'console.log(Math.random())'],
  ['an empty run', script('console.log(Math.random())')],
])('a command with %s and no output has nothing to replay', async (_what, text) => {
  const lab = project({ 'job.mjs': text })
  await lab.call(EXEC)
  const { status, json } = await lab.call(['replay', 'job.mjs', '--json'])
  expect([status, json.replays[0].verdict, json.shown]).toEqual([3, 'nothing to replay', []])
})

test.each([
  ['absent', 'the declared output absent does not exist'],
  ['stale', 'did not write the declared output stale'],
  ['old', 'did not write the declared output old'],
])('the output %s, which the command never wrote, is named and is not reproduced', async (name, warning) => {
  const lab = project({ 'job.mjs': '', stale: 'A', 'old/a': 'A' })
  expect((await lab.call(EXEC.toSpliced(1, 0, '--output', name))).stderr).toContain(warning)
  expect(lab.events('run/job.mjs')[1]!.data).toEqual({ exit: 0, outputs: {} })
  const { status, stdout } = await lab.call(['replay', 'job.mjs'])
  expect([status, stdout]).toEqual([3, expect.stringContaining(`output ${name}, which the recorded command`)])
})

test('an output that is written again with the same bytes counts, and its stale neighbour does not', async () => {
  const lab = project({ 'job.mjs': script(`fs.writeFileSync('out/a', 'A')`), 'out/a': 'A', 'out/b': 'B' })
  expect((await lab.call(EXEC.toSpliced(1, 0, '--output', 'out'))).stderr).toBe('')
  const { stdout } = await lab.call(['replay', 'job'])
  expect(stdout).toMatch(/^IDENTICAL.* 1 output file/)
  expect(stdout).not.toMatch(READ_BACK)
})

test("a study's plain name is said to mean its first version", async () => {
  const [ledger, file] = [scratch(), studyFile('run.metric({ x: 1 })', 'quick: { seeds: [2] }')]
  const call = (...args) => antelog([...args, '--ledger', ledger])
  await call('run', file, '--quick')
  await call('run', file)
  expect((await call('replay', 'trial')).stderr).toContain('on the quick plan. The latest is trial.2.')
  expect((await call('replay', 'trial.2')).stderr).not.toContain('The latest')
})
