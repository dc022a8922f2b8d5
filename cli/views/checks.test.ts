import { expect, test } from 'vitest'
import { audit } from '../../index.ts'
import { recordTrial } from '../../testing/studies.ts'
import { viewAudit } from './checks.ts'

test('an audit gives each claim one verdict and states it once, and says that it counts probes', async () => {
  const { ledger } = await recordTrial(
    'const world = run.world(() => ({ step: (x) => x, probe: () => 0 })); await world.act(1); await world.probe(1)',
    `claims: {
      one: { test: 'spent.actions == 1', requires: ['blind'] },
      two: { test: 'spent.probes > 0 and spent.probes < 2', requires: ['refereed'] },
    }`,
  )
  const text = viewAudit(await audit({ ledger }))
    .flat()
    .join('\n')
  expect(text).toContain('Claim one: SUPPORTED\n  holds: spent.actions == 1  (1 against 1)\n')
  expect(text).toContain('Claim two: CONDITIONAL\n  spent.probes > 0 and spent.probes < 2\n')
  expect(text).toContain('one: supported; two: conditional')
  expect(text).toContain('compared, with 2 actions or paid probes')
})
