import { expect, test } from 'vitest'
import { runStudy } from '../index.ts'
import { antelog } from '../testing/command.ts'
import { scratch } from '../testing/scratch.ts'
import { studyFile } from '../testing/studies.ts'

const CALLS = `for (let step = 0; step < 3; step++) await run.act(step, async () => {
  if (run.arm === 'a' && step === 1 && process.env.SIGNAL) {
    process.kill(process.pid, process.env.SIGNAL)
    await new Promise((resolve) => setTimeout(resolve, 1500))
  }
  return step
})`

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])(
  '%s waits for the call in flight, so the resumed study is the same',
  async (SIGNAL) => {
    const file = studyFile(CALLS, `arms: ['a', 'b', 'c', 'd', 'e', 'f']`)
    const args = ['run', file, '--ledger', scratch(), '--json']
    const stopped = await antelog(args, { env: { SIGNAL } })
    expect([stopped.status, stopped.stderr]).toEqual([3, expect.stringContaining('Start it again to resume')])
    const { outcome } = await runStudy(file, { ledger: scratch() })
    expect((await antelog(args)).json).toMatchObject({ outcome, runs: { completed: 6 } })
  },
)

test('a run that makes no outside call is stopped at once, and has not failed', async () => {
  const file = studyFile(`if (process.env.SPIN) for (process.kill(process.pid, 'SIGINT'); ; );`)
  const args = ['run', file, '--ledger', scratch(), '--json']
  expect((await antelog(args, { env: { SPIN: '1' } })).status).toBe(3)
  expect((await antelog(args)).json.runs).toMatchObject({ completed: 1, failed: 0 })
})
