import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openLedger } from '../index.ts'
import { antelog } from '../testing/command.ts'
import { ask, recorded } from '../testing/reading.ts'
import { scratch } from '../testing/scratch.ts'
import { recordTrial } from '../testing/studies.ts'

async function sweep(...values) {
  const path = join(scratch(), '.antelog')
  const ledger = await openLedger(path)
  for (const [x, eps] of values.entries()) {
    const run = await ledger.startRun('sweep', { labels: { eps, seed: 0 } })
    run.metric({ x })
    await run.finish()
  }
  await ledger.close()
  return path
}

test("a query's number finds a label of the same value, unless one is spelled just so", async () => {
  await ask(await sweep(1e-5, 1, '3.1', '3.10', '9007199254740993'), (reading) => {
    const found = (where) => reading.metrics('sweep*', { where }).rows.map(({ values }) => values[0])
    expect(['eps=1e-5|1.0', 'eps!=1.0', 'eps=3.10'].map(found)).toEqual([[0, 1], [0, 2, 3, 4], [3]])
    for (const where of ['eps=9007199254740992', 'eps=0x1'])
      expect(() => found(where)).toThrow('there is no eps')
    const contrast = { label: 'eps', first: '1.0', second: '1e-5' }
    expect(reading.metrics('sweep*', { contrast }).rows[0].values[0]).toBe(1)
    expect(reading.series('sweep*', 'x', { where: 'eps=1.0' })).toMatchObject([{ points: [{ value: 1 }] }])
  })
})

test("a command's run has no row of missing values, though another run has", async () => {
  const path = await sweep(1)
  await antelog(['exec', '--ledger', path, '--name', 'wrapper', '--', process.execPath, '-e', '0'])
  const ledger = await openLedger(path)
  await (await ledger.startRun('empty')).finish()
  await ledger.close()
  await ask(path, (reading) => {
    const runs = (value) => reading.metrics('*', { values: [value] }).rows.map(({ labels }) => labels.run)
    expect(runs('x')).toEqual(['run/sweep', 'run/empty'])
    expect(runs('x ?? 0')).toContain('run/wrapper')
  })
})

test('a metric that is only text is no numeric metric', async () => {
  await ask(await recorded((run) => run.metric({ score: '5.12' })), (reading) => {
    expect(() => reading.metrics('r', { values: ['score'] })).toThrow('there is no numeric metric "score"')
    expect(() => reading.series('r', 'score')).toThrow('there is no numeric metric "score"')
  })
})

test("an export has a column label.study only for a label of the user's", async () => {
  const { ledger: path } = await recordTrial('run.metric({ x: 1 })')
  const file = join(scratch(), 'rows.csv')
  for (const labels of [{}, { study: 'mine' }]) {
    const ledger = await openLedger(path)
    await (await ledger.startRun('own', { labels })).finish()
    await ledger.close()
    for (const sheet of ['runs', 'metrics'] as const) {
      await ask(path, (reading) => reading.export(sheet, file))
      expect(readFileSync(file, 'utf8').includes('label.study')).toBe('study' in labels)
    }
  }
})
