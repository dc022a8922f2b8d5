import { AntelogError } from '../events/errors.ts'
import { type Hash, sha256 } from '../events/hash.ts'
import type { Store } from './store.ts'
import { findWithdrawal } from './withdrawal.ts'

/** A blob's bytes, checked against its name. One that is altered, or absent and not withdrawn, is damage. */
export function readBlob(store: Store, hash: Hash): Buffer {
  let bytes: Buffer
  try {
    bytes = store.readBlob(hash)
  } catch (error) {
    if (!(error instanceof AntelogError && error.code === 'not-found')) throw error
    const withdrawal = findWithdrawal(store, hash)
    if (withdrawal)
      throw new AntelogError('withdrawn', `the blob ${hash} was withdrawn: ${withdrawal.reason}`)
    throw new AntelogError(
      'damaged',
      `the blob ${hash} is absent from the ledger. Restore it from a copy (was it added to git?), or if it was deleted on purpose, record that with "antelog withdraw"`,
      { rule: 1 },
    )
  }
  if (sha256(bytes) === hash) return bytes
  throw new AntelogError('damaged', `the blob ${hash} was changed: its bytes have another hash`, { rule: 1 })
}
