import { expect, test } from 'vitest'
import { audit, replay, runStudy } from '../index.ts'
import { sleep } from '../ledger/sleep.ts'
import { antelog } from '../testing/command.ts'
import { rawEvents } from '../testing/events.ts'
import { recorded } from '../testing/reading.ts'
import { scratch } from '../testing/scratch.ts'
import { recordTrial, studyFile } from '../testing/studies.ts'

test.each([
  [`claims: { c: 'spent.action < 1' }`, 'at claims.c: "action" is too like the built-in "actions"'],
  [`claims: { c: 'lower(x by seeds) > 0' }`, '"seeds" is too like the built-in "seed"'],
  [`tables: { t: { by: ['Arm'], columns: { x: 'x' } } }`, 'at tables.t.by: "Arm" is too like'],
  [`claims: { c: 'all(x > 1 && x < 3)' }`, 'Did you mean "and"?'],
  ['budgets: { actions: 1 }', 'Did you mean "budget"?'],
])('a slip in the plan is refused before any seed is spent: %s', async (plan, message) => {
  await expect(recordTrial('', plan)).rejects.toThrow(message)
})

test.each([false, true])('a loop that forgets its await fails its run (sealed: %s)', async (sealed) => {
  const { results } = await recordTrial(
    'const world = run.world(() => ({ step: () => 0 })); while (world.act(1) !== 0);',
    `sealed: ${sealed}, budget: { actions: 3 }`,
  )
  expect(results.failures[0].error).toContain('Is an "await" missing?')
})

test.each([
  ['', ['late']],
  [`; throw new Error('first')`, ['first']],
])('an error that nothing awaits fails its own run, and not the next%s', async (rest, errors) => {
  const { results } = await recordTrial(
    `await run.world(() => ({ step: () => 0 })).act(1); if (run.arm === 'a') { Promise.reject(new Error('late'))${rest} }`,
    `arms: ['a', 'b', 'c', 'd'], sealed: true`,
  )
  expect(results.failures.map(({ error }) => error)).toEqual(
    errors.map((error) => expect.stringContaining(error)),
  )
})

test('a study with a failed run exits 3, and prints no working that rests on it', async () => {
  const file = studyFile(`run.metric({ x: 1 }); throw new Error('no')`, `claims: { up: 'x > 0' }`)
  const { status, stdout } = await antelog(['run', file, '--ledger', scratch()])
  expect([status, stdout]).toEqual([3, expect.stringContaining('INCONCLUSIVE')])
  expect(stdout).not.toContain('holds')
})

test('a run that was stopped before its code recorded anything earns no replay', async () => {
  const { ledger } = await recordTrial('process.exit(1)')
  expect((await replay('trial', { ledger })).replays[0].verdict).toBe('nothing to replay')
})

const PHASES = `seeds: { train: [1, 2], test: [3, 4] }, heldOut: ['test'], arms: ['a', 'b'],
  phases: { train: { together: true, arms: ['a'] }, test: { inputs: { model: { phase: 'train' } } } }`

test('a claim may not mix held-out runs with others unless it names their phases', async () => {
  const claiming = (claim: string) =>
    recordTrial(`run.metric({ x: 1 }); run.output('model', 1)`, `${PHASES}, claims: { c: '${claim}' }`)
  await expect(claiming('lower(x) > 0')).rejects.toThrow('as in x[phase=test]')
  for (const [claim, verdict] of [
    ['lower(x[phase=test]) > 0', 'supported'],
    ['x[arm=b] > 0 and all(x > 0 by phase) and spent.actions == 0', 'supported'],
    // The training run has no seed, and so is not one more.
    ['lower(x[phase=train|test]) > 0', 'inconclusive'],
  ])
    expect((await claiming(claim)).results.verdicts[0].verdict).toBe(verdict)
})

test('a crash in training is listed as failed, and leaves the held-out seeds unused', async () => {
  const { ledger } = await recordTrial(`throw new Error('no')`, PHASES)
  const { exposure } = await runStudy(studyFile(`run.output('model', 1)`, PHASES), { ledger })
  expect(exposure.earlier).toEqual([])
  expect((await antelog(['ls', '--ledger', ledger])).stdout).toContain('5 of 5 runs, 5 failed')
  expect((await antelog(['ls', 'trial', '--ledger', ledger])).stdout).toMatch(/train\/a +failed/)
})

test('a budget in a unit that nothing charged is pointed out', async () => {
  const { results } = await recordTrial('', 'budget: { steps: 5, calls: 0, probes: 3 }')
  expect(results.limits).toEqual([expect.stringContaining('The budget names steps')])
})

test('a gate takes one event as its evidence, and fills in a metric that it lacks', async () => {
  const body = 'run.candidate(0); run.judge(run.candidate(1), run.metric({ gain: 1 }))'
  const { results } = await recordTrial(
    body,
    `gates: { main: 'gain > 0 and (fine ?? 0) < 1' }, claims: { c: 'run.promotions == 1' }`,
  )
  expect(results.verdicts[0].verdict).toBe('supported')
})

test('an act gives its reply as a replay will, and the status of its error', async () => {
  await recorded(async (run) => {
    const reply = await run.act('ask', () => ({ z: new Date(0), a: undefined, b: 1 }))
    expect(JSON.stringify(reply)).toBe('{"b":1,"z":"1970-01-01T00:00:00.000Z"}')
    expect(typeof reply.z).toBe('string')
    expect(`${(await run.act('read', () => ({ out: Buffer.from('hi') }))).out}`).toBe('hi')
  })
  const { ledger, results } = await recordTrial(
    `const busy = () => { throw Object.assign(new Error('busy'), { status: 429 }) }
     await run.act('ask', busy).catch(({ status }) => run.metric({ status }))`,
    `claims: { c: 'status == 429' }`,
  )
  expect(results.verdicts[0].verdict).toBe('supported')
  expect((await replay('trial', { ledger })).replays[0].verdict).toBe('played back')
})

test('a slow loop that never awaits has its events written as it goes', async () => {
  await recorded((run, _ledger, path) => {
    for (const step of [0, 1]) {
      sleep(60)
      run.metric({ step })
    }
    expect([...rawEvents(path)].filter(({ type }) => type === 'metric')).toHaveLength(2)
  })
})

test('a claim that requires a blind replay is not supported by answers from outside', async () => {
  const claims = `claims: { c: { test: 'spent.actions == 1', requires: ['blind'] } }`
  const { ledger } = await recordTrial('await run.act(1, () => 1)', claims)
  expect((await audit({ ledger })).studies[0].results.verdicts[0].verdict).toBe('conditional')
})
