import { expect, test } from 'vitest'
import { openLedger, verify } from '../index.ts'
import { LIBRARY, start } from '../testing/command.ts'
import { rawRuns } from '../testing/events.ts'
import { scratch } from '../testing/scratch.ts'

const text = 'x'.repeat(20_000)
const stepsOf = (path, stream) =>
  rawRuns(path)
    .get(stream)!
    .flatMap(({ data }) => data.step ?? [])
const inOrder = (count) => Array.from({ length: count }, (_, step) => step)

/** Two bursts, with a pause between them in which the other thread gets ready. */
const BURSTS = `let step = 0
  const burst = () => { for (const end = step + 400; step < end; step++) run.metric({ text: 'x'.repeat(20_000) }, { step }) }
  burst()
  await new Promise((resolve) => setTimeout(resolve, 1000))
  burst()`

function script(path: string, ending: string, limit = '') {
  const source = `import { openLedger } from '${LIBRARY}'
    const ledger = await openLedger(${JSON.stringify(path)}); const run = await ledger.startRun('bulk'); ${ending}`
  return start('sh', ['-c', `${limit} exec "$@"`, '-', process.execPath, '--input-type=module', '-e', source])
    .exit
}

test('bulk, acts, other runs and another writer interleave with every event once and in order', async () => {
  const path = scratch()
  const [ledger, other] = [await openLedger(path), await openLedger(path)]
  const run = await ledger.startRun('bulk')
  for (let step = 0; step < 2400; step++) {
    run.metric({ text }, { step })
    if (step === 300) await new Promise((resolve) => setTimeout(resolve, 1000))
    if (step === 500) await (await other.startRun('other')).finish()
    if (step === 800) expect(await run.act('look', () => stepsOf(path, 'run/bulk').length)).toBe(801)
    if (step === 1600) (await ledger.startRun('child')).candidate(1, { parents: [run.candidate(0)] })
  }
  await Promise.all([ledger.close(), other.close()])
  expect(stepsOf(path, 'run/bulk')).toEqual(inOrder(2400))
  expect((await verify({ ledger: path })).status).toBe('intact')
})

test('a process that exits in mid-burst loses nothing', async () => {
  const path = scratch()
  expect((await script(path, `${BURSTS}; process.exit(0)`)).status).toBe(0)
  expect(stepsOf(path, 'run/bulk')).toEqual(inOrder(800))
})

test('a write that fails on the other thread reaches the caller, and stops the writer', async (context) => {
  context.skip(process.platform === 'win32', 'needs ulimit')
  const path = scratch()
  const ending = `process.on('SIGXFSZ', () => {})
    try { ${BURSTS}; await run.flush() } catch (error) { console.log(error.code) }
    await run.act('unsafe', () => console.log('performed')).catch((error) => console.log(error.code))`
  const { stdout } = await script(path, ending, 'ulimit -f 24000;')
  expect(stdout).toBe('store-failed\nstore-failed\n')
  expect((await verify({ ledger: path })).status).toBe('interrupted')
})
