// Moments that the kills reach too seldom, staged one call at a time.
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { FileStore } from '../../ledger/stores/files.ts'
import { LedgerWriter } from '../../ledger/writer.ts'
import { verifyStore } from '../../replayer/verify.ts'
import { FIRST_SEGMENT } from '../events.ts'
import { recorded } from '../reading.ts'
import { IS_FULL } from './scale.ts'

vi.mock('../../ledger/sleep.ts', () => ({ sleep() {} }))

test.each([
  ['nothing', 0],
  ['a shorter torn batch', 100],
  ['a longer torn batch', 9000],
])('a recovery followed by %s, at any read of verify, is no false alarm', async (_what, tornBytes) => {
  for (let nth = 0; nth < 60; nth += IS_FULL ? 1 : 5) {
    const ledger = await recorded(() => {})
    const tear = (bytes: number) => appendFileSync(join(ledger, FIRST_SEGMENT), 'x'.repeat(bytes))
    tear(5000)
    const store = new FileStore(ledger)
    const read = store.read.bind(store)
    let reads = 0
    store.read = (from, bytes) => {
      const found = read(from, bytes)
      if (reads++ !== nth) return found
      LedgerWriter.create(new FileStore(ledger)).close()
      tear(tornBytes)
      return found
    }
    expect((await verifyStore(store)).verification.fault, `read ${nth}`).toBeUndefined()
    store.close()
  }
})
