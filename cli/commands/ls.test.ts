import { expect, test } from 'vitest'
import { antelog } from '../../testing/command.ts'
import { recordTrial } from '../../testing/studies.ts'

test.each([
  ['', 'first use'],
  ['heldOut: []', 'no held-out seeds'],
])('ls says "first use" only of a study that holds seeds out: %s', async (fields, said) => {
  const { ledger } = await recordTrial('', fields)
  expect((await antelog(['ls', '--ledger', ledger])).stdout).toContain(said)
})
