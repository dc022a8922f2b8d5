import { expect, test } from 'vitest'
import { replay } from '../index.ts'
import { antelog } from '../testing/command.ts'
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

test('a rejection that one run leaves unhandled does not fail the next', async () => {
  const { results } = await recordTrial(
    `await run.world(() => ({ step: () => 0 })).act(1); if (run.arm === 'a') Promise.reject(new Error('late'))`,
    `arms: ['a', 'b', 'c', 'd'], sealed: true`,
  )
  expect(results.failures).toEqual([])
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
