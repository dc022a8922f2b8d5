import { expect, it } from 'vitest'
import { antelog } from '../../testing/command.ts'
import { scratch } from '../../testing/scratch.ts'
import { checkParams, QUICK } from './params.ts'

it.each([
  [{ restarts: 0 }, 'restarts: expected a whole number of 1 or more, got 0'],
  [{ rounds: [] }, 'rounds: expected a list'],
  [{ rounds: [null] }, 'rounds[0].until: expected'],
  [{ rounds: [{ until: 9, keep: 0 }] }, 'rounds[0].keep: expected'],
  [{ rounds: QUICK.rounds.toReversed() }, 'rounds[1].until: expected a whole number of 101 or more, got 20'],
  [{ clamps: 2 }, 'clamps: expected a list'],
  [{ clamps: [2, 16] }, 'clamps[1]: expected a whole number from 0 to 15, got 16'],
])('refuses the params %j', (changes, message) => {
  expect(() => checkParams({ ...QUICK, ...changes })).toThrow(message)
})

it('refuses them before it freezes a plan', async () => {
  const { status, stderr } = await antelog(['freeze', 'threshold', '--param', 'restarts=0'], {
    cwd: scratch(),
  })
  expect(stderr).toContain('threshold refuses its input: restarts')
  expect(status).toBe(2)
})
