import { expect, test } from 'vitest'
import { audit, runStudy, verify, verifyReceipt } from '../index.ts'

test.each([
  [() => verify('../fork' as never), 'takes its options as { ledger'],
  [() => verify({ checkpoint: '' } as never), 'Did you mean "checkpoints"?'],
  [() => audit({ allowCode: 'false' } as never), 'allowCode: expected true or false'],
  [() => runStudy('forage', { param: {} } as never), 'Did you mean "params"?'],
  [() => runStudy({} as never), 'nameOrFile: expected text'],
  [async () => verifyReceipt('', { checkpoint: '' } as never), 'Did you mean "checkpoints"?'],
])('a wrong argument is refused before anything is checked or recorded: %#', async (call, message) => {
  await expect(call()).rejects.toThrow(message)
})
