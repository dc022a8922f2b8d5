// The original study once logged full readings for the reduced-sensor control, and corrected that in a new version.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { antelog } from '../../testing/command.ts'
import { scratch } from '../../testing/scratch.ts'

const sources = Object.fromEntries(
  readdirSync(import.meta.dirname)
    .filter((name) => name.endsWith('.ts'))
    .map((name) => [name, readFileSync(join(import.meta.dirname, name), 'utf8')]),
)

const REDUCED_ONLY = `import study from './nursery.study.ts'
  export default { ...study, ...study.quick, arms: ['reduced-sensors'], privileged: [], claims: {}, tables: {} }`

it('shows that a correction of the trace changed no action, outcome or model', async () => {
  const ledger = join(scratch(), '.antelog')
  const leaky = sources['world.ts'].replace('rain: null,', 'rain: null, unmaskedHeat: season.read().heat,')
  for (const world of [leaky, sources['world.ts']]) {
    const folder = scratch({ ...sources, 'world.ts': world, 'reduced.ts': REDUCED_ONLY })
    expect((await antelog(['run', join(folder, 'reduced.ts'), '--ledger', ledger])).stderr).toBe('')
  }
  const { json } = await antelog(['diff', 'nursery', 'nursery.2', '--ledger', ledger, '--json'])
  expect(json).toMatchObject({ isSame: false, isOutcomeSame: true, sources: [{ path: 'world.ts' }] })
  expect(json.fields.map(({ field }) => field)).toEqual(['receipt.consequence.unmaskedHeat'])
})
