// The fixture is a ledger of the released format 1, recorded on Node 20.
// Every later version must pass this, so it is never made again.
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { antelog } from '../testing/command.ts'
import { scratch } from '../testing/scratch.ts'

const folder = scratch()
const call = (...args: string[]) =>
  antelog([...args, '--ledger', join(folder, 'ledger'), '--json'], { cwd: folder })

beforeAll(() => cpSync(new URL('../testing/fixtures/format-1', import.meta.url), folder, { recursive: true }))

test('it verifies against its checkpoint, and its frozen code replays both ways', async () => {
  const { status, json } = await call('audit', '--allow-code', '--checkpoint', 'plan.checkpoint')
  expect(status).toBe(0)
  expect(json.studies).toMatchObject([
    {
      results: { outcome: '51577192eef40045e1021b219017aafa26f04792bbec979a152b2ef6695e0a49' },
      replay: { verdict: 'identical', events: 79 },
      blindReplay: { verdict: 'blind' },
    },
  ])
  expect(json.shown.map(({ evidence }) => evidence)).toContain('plan first')
})

test('its receipt file holds', async () => {
  const { status, stdout } = await antelog(['verify', 'receipt.json'], { cwd: folder })
  expect([status, stdout]).toEqual([0, expect.stringContaining('it was answered "hello"')])
})

test('its values read back', async () => {
  expect((await call('show', 'run/实验@3')).json.data.values).toEqual({
    a: { $num: 'NaN' },
    b: { $num: '-0' },
    c: null,
    d: 1e21,
  })
})
