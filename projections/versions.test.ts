import { readFileSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { runStudy } from '../index.ts'
import { antelog } from '../testing/command.ts'
import { ask } from '../testing/reading.ts'
import { scratch } from '../testing/scratch.ts'
import { recordTrial, studyFile } from '../testing/studies.ts'

test('each version says what sets it apart, and the plain name says that it means the first', async () => {
  const ledger = scratch()
  const file = studyFile('run.metric({ x: run.params.rate })', 'params: { rate: 1 }, quick: { seeds: [2] }')
  for (const options of [{ quick: true }, {}, { params: { rate: 0.2 } }])
    await runStudy(file, { ledger, ...options })
  writeFileSync(file, readFileSync(file, 'utf8').replace('seeds: [1]', 'seeds: [3]'))
  expect((await runStudy(file, { ledger })).changes).toEqual(['code', 'seeds', 'rate=1'])
  const call = (...args) => antelog([...args, '--ledger', ledger])
  expect((await call('ls')).stdout).toMatch(
    /trial \(quick plan\).*\n {2}trial\.2 .*\n {2}trial\.3 \(changed: rate=0\.2\)/,
  )
  expect((await call('metrics', 'trial')).stderr).toBe(
    'antelog: trial is the first version, on the quick plan. The latest is trial.4.\n',
  )
  expect((await call('metrics', 'trial.2')).stderr).toBe('')
  await ask(ledger, (reading) => {
    expect(reading.plan('trial.3').params).toEqual({ rate: 0.2 })
    expect(reading.plannedRuns('trial.4')).toEqual([
      { stream: 'run/trial.4/a/3', state: 'completed', events: 3 },
    ])
    expect(reading.event('trial.3/a/1@1').data).toEqual({ values: { x: 0.2 } })
  })
})

test('text in place of a number is refused before it is frozen', async () => {
  const file = studyFile('', `params: { rate: 0.1, note: '' }`)
  const run = (param) => antelog(['run', file, '--param', param, '--ledger', scratch()])
  expect(await run('rate=0,2')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(
      'params.rate: expected a value like its default, 0.1, and got the text "0,2"',
    ),
  })
  expect((await run('note=0,2')).status).toBe(0)
})

test('a gate that reads a mistyped metric is pointed out with the results', async () => {
  const body = 'run.judge(run.candidate(1), [run.metric({ score: 1 })])'
  expect((await recordTrial(body, `gates: { main: 'scor > 0' }`)).results.limits).toEqual([
    'A gate reads scor, which no run recorded. Did you mean "score"?',
  ])
  expect((await recordTrial(body, `gates: { main: 'score > 2' }`)).results.limits).toEqual([])
})
