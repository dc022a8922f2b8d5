import type { Chain } from '../../ledger/chain.ts'
import { LedgerReader } from '../../ledger/reader.ts'
import type { Store } from '../../ledger/store.ts'
import { Cache } from './cache.ts'

/** A reader with the projections' cache. `verify`, `replay` and `audit` hold none, and so cannot use the cache. */
export class CachedReader extends LedgerReader {
  readonly cache: Cache

  constructor(
    store: Store,
    chain: Chain,
    /** Whether the chain was cut back to an earlier position. */
    readonly isPast = false,
  ) {
    super(store, chain)
    this.cache = new Cache(store, chain, isPast)
  }

  static over({ store, chain }: LedgerReader): CachedReader {
    return new CachedReader(store, chain)
  }

  override refresh(): boolean {
    return !this.isPast && super.refresh()
  }
}
