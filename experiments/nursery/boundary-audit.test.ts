// The protocol's boundary audit: one version logs readings that the reduced-sensor control never uses, and one does not.
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { antelog } from '../../testing/command.ts'
import { scratch } from '../../testing/scratch.ts'

const REDUCED_ONLY = `import study from './nursery.study.ts'
  export default { ...study, ...study.quick, arms: ['reduced-sensors'], privileged: [], claims: {}, tables: {} }`

it('shows that a correction of the trace changed no action, outcome or model', async () => {
  const ledger = join(scratch(), '.antelog')
  const copy = scratch({ 'nursery/reduced.ts': REDUCED_ONLY })
  for (const folder of ['nursery', 'shared'])
    cpSync(join(import.meta.dirname, '..', folder), join(copy, folder), { recursive: true })
  const worldFile = join(copy, 'nursery/world.ts')
  const masked = readFileSync(worldFile, 'utf8')
  const leaky = masked.replace('rain: null,', 'rain: null, unmaskedHeat: season.read().heat,')
  for (const world of [leaky, masked]) {
    writeFileSync(worldFile, world)
    expect((await antelog(['run', join(copy, 'nursery/reduced.ts'), '--ledger', ledger])).stderr).toBe('')
  }
  const { json } = await antelog(['diff', 'nursery', 'nursery.2', '--ledger', ledger, '--json'])
  expect(json).toMatchObject({ isSame: false, isOutcomeSame: true, sources: [{ path: 'world.ts' }] })
  expect(json.fields.map(({ field }) => field)).toEqual(['receipt.consequence.unmaskedHeat'])
})
