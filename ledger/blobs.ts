import { AntelogError } from '../events/errors.ts'
import { type Hash, sha256 } from '../events/hash.ts'
import type { Store } from './store.ts'

/** A blob's bytes, checked against its name. One that is absent or altered is damage. */
export function readBlob(store: Store, hash: Hash): Buffer {
  let bytes: Buffer
  try {
    bytes = store.readBlob(hash)
  } catch (error) {
    if (!(error instanceof AntelogError && error.code === 'not-found')) throw error
    throw new AntelogError('damaged', `the blob ${hash} is absent from the ledger`, { rule: 1 })
  }
  if (sha256(bytes) === hash) return bytes
  throw new AntelogError('damaged', `the blob ${hash} was changed: its bytes have another hash`, { rule: 1 })
}
