import { AntelogError } from '../events/errors.ts'
import type { Hash } from '../events/hash.ts'
import type { Batch } from '../ledger/batch.ts'
import { readBlob } from '../ledger/blobs.ts'
import { damageAt } from '../ledger/damage.ts'
import type { Cursor, Store } from '../ledger/store.ts'
import { findWithdrawal, type Withdrawal } from '../ledger/withdrawal.ts'

/** Checks that each blob which a log refers to is there and whole, or was withdrawn. */
export class BlobChecker {
  readonly checked = new Set<Hash>()
  /** Each with the position of the first event that refers to it. */
  readonly withdrawn = new Map<Hash, Withdrawal & { readonly position: number }>()

  constructor(private readonly store: Store) {}

  visit({ blobs }: Batch): void {
    for (const { position, hash } of blobs) {
      if (this.checked.has(hash) || this.withdrawn.has(hash)) continue
      try {
        readBlob(this.store, hash)
        this.checked.add(hash)
      } catch (error) {
        const code = error instanceof AntelogError && error.code
        if (code !== 'withdrawn')
          throw code === 'damaged' ? damageAt(position, (error as Error).message) : error
        this.withdrawn.set(hash, { ...findWithdrawal(this.store, hash)!, position })
      }
    }
  }

  /** A withdrawal in the broken tail that starts at `tail` was never sealed, and excuses nothing. */
  checkSealedBefore(tail: Cursor): void {
    for (const { hash, offset, position } of this.withdrawn.values())
      if (offset >= tail.offset) throw damageAt(position, `the blob ${hash} is absent from the ledger`)
  }
}
