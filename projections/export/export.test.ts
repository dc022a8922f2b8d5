import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { asyncBufferFromFile, parquetReadObjects } from 'hyparquet'
import { beforeAll, expect, it } from 'vitest'
import { openLedger } from '../../index.ts'
import { antelog } from '../../testing/command.ts'
import { rawEvents } from '../../testing/events.ts'
import { lackingPython, python } from '../../testing/python.ts'
import { ask } from '../../testing/reading.ts'
import { scratch } from '../../testing/scratch.ts'
import { recordTrial } from '../../testing/studies.ts'

const SIX = [1, Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY, -0, null]
const SEEDS = ['0', '9007199254740992', '9007199254740993', '18446744073709551615']
const folder = scratch()
let ledger = ''

const text = (name: string) => readFileSync(join(folder, name), 'utf8').trimEnd().split('\n')
const parquet = async (name: string) =>
  parquetReadObjects({ file: await asyncBufferFromFile(join(folder, name)) })

beforeAll(async () => {
  ;({ ledger } = await recordTrial('run.metric({ score: 1 })', `seeds: ${JSON.stringify(SEEDS)}`))
  const open = await openLedger(ledger)
  const run = await open.startRun('r', { labels: { status: '=1+1', '@x': '-2,"3"' } })
  for (const [step, x] of [...SIX, 0].entries())
    await run.episode({ stage: 's' }, () => run.metric({ x }, { step }))
  await open.close()
  await ask(ledger, async (reading) => {
    for (const format of ['csv', 'jsonl', 'parquet']) {
      await reading.export('metrics', join(folder, `metrics.${format}`), 'r')
      await reading.export('runs', join(folder, `runs.${format}`), 'trial')
      await reading.export('events', join(folder, `events.${format}`))
    }
  })
})

it('case 1: six special values stay distinct in each format', async () => {
  expect(
    text('metrics.csv')
      .slice(1)
      .map((line) => line.split(',')[5]),
  ).toEqual(['1', 'NaN', 'Infinity', '-Infinity', '-0.0', '', '0'])
  expect(text('metrics.jsonl').map((line) => JSON.parse(line).value)).toEqual([
    1,
    'NaN',
    'Infinity',
    '-Infinity',
    -0,
    null,
    0,
  ])
  expect((await parquet('metrics.parquet')).map(({ value }) => value)).toEqual([...SIX, 0])
})

it('case 2: every digit of a seed is kept in each format, and in selectors and tables', async () => {
  expect(
    text('runs.csv')
      .slice(1)
      .map((line) => line.split(',')[6]),
  ).toEqual(SEEDS)
  expect(text('runs.jsonl').map((line) => JSON.parse(line).seed)).toEqual(SEEDS)
  expect((await parquet('runs.parquet')).map(({ seed }) => seed)).toEqual(SEEDS)
  const { json } = await antelog([
    'metrics',
    'trial',
    '--by',
    'seed',
    '--where',
    `seed=${SEEDS[2]}`,
    '--json',
    '--ledger',
    ledger,
  ])
  expect(json.rows).toMatchObject([{ labels: { seed: SEEDS[2] }, events: [[`run/trial/a/${SEEDS[2]}@1`]] }])
  expect((await antelog(['exposure', '--ledger', ledger])).stdout).toContain(
    `0, ${SEEDS[1]}-${SEEDS[2]}, ${SEEDS[3]}`,
  )
})

it('keeps text that looks like a formula as text, and a label from passing for a column', async () => {
  const { stdout } = await antelog(['export', 'runs', 'r', '--ledger', ledger])
  expect(stdout).toContain("event,run,study,status,'@x,label.status,")
  expect(stdout).toContain(`,unfinished,"'-2,""3""",'=1+1,`)
  expect(
    (await antelog(['export', 'episodes', '--ledger', ledger, '--json'])).stdout.trim().split('\n'),
  ).toHaveLength(7)
})

it('writes every event once, with its name', async () => {
  const expected = [...rawEvents(ledger)].map(({ stream, rev, data }) => [`${stream}@${rev}`, data])
  expect(
    text('events.jsonl')
      .map((line) => JSON.parse(line))
      .map(({ event, data }) => [event, data]),
  ).toEqual(expected)
  expect((await parquet('events.parquet')).map(({ event, data }) => [event, JSON.parse(data)])).toEqual(
    expected,
  )
})

it('refuses a file that it cannot write, and leaves nothing behind', async () => {
  const cwd = scratch({ 'taken.csv/file': '' })
  for (const file of ['runs.xlsx', 'absent/runs.csv', 'taken.csv'])
    expect(await antelog(['export', 'runs', '-o', file, '--ledger', ledger], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(file),
    })
  expect(readdirSync(cwd)).toEqual(['taken.csv'])
})

it.skipIf(lackingPython)('is read by pandas as the docs say', async () => {
  const script = `
import json, pandas as pd
readers = {
    "csv": lambda path: pd.read_csv(path, dtype={"seed": str}),
    "jsonl": lambda path: pd.read_json(path, lines=True, dtype={"seed": str}),
    "parquet": pd.read_parquet,
}
print(json.dumps([
    [list(read(f"runs.{end}").seed), [repr(value) for value in read(f"metrics.{end}").value], len(read(f"events.{end}"))]
    for end, read in readers.items()
]))`
  const { stderr, stdout } = await python(['-c', script], { cwd: folder })
  expect(stderr).toBe('')
  const expected = [SEEDS, ['1.0', 'nan', 'inf', '-inf', '-0.0', 'nan', '0.0'], text('events.jsonl').length]
  expect(JSON.parse(stdout)).toEqual([expected, expected, expected])
})
