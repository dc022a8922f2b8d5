import { expect, test } from 'vitest'
import { antelog } from '../../testing/command.ts'
import { recordTrial } from '../../testing/studies.ts'

test('a rejection shows its gate even where the evidence has no value for it', async () => {
  const { ledger } = await recordTrial(
    'run.judge(run.candidate(1, { parents: [run.candidate(0)] }), [run.metric({ gain: 1 })])',
    `gates: { main: 'gian > 0' }`,
  )
  const { stdout } = await antelog(['lineage', 'run/trial/a/1', '--ledger', ledger])
  expect(stdout).toMatch(/gain 1\n +unknown: gian > 0 {2}\(the evidence has no value for it\)/)
})
