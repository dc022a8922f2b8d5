import { loadCatalog, saveCatalog } from '../../ledger/catalog.ts'
import type { Chain } from '../../ledger/chain.ts'
import { LedgerReader } from '../../ledger/reader.ts'
import type { Store } from '../../ledger/store.ts'
import { readToEnd } from '../../ledger/walk-ahead.ts'
import { Cache } from './cache.ts'

/** A reader with the projections' cache. `verify`, `replay` and `audit` hold none, and so cannot use the cache. */
export class CachedReader extends LedgerReader {
  readonly cache: Cache

  constructor(
    store: Store,
    chain: Chain,
    /** Whether the chain was cut back to an earlier position. */
    readonly isPast = false,
    isSaved = true,
  ) {
    super(store, chain)
    this.cache = new Cache(store, chain, isPast, isSaved)
  }

  /** As `LedgerReader.open`, but where much of the log is new, it is hashed on several threads. */
  static async read(store: Store): Promise<CachedReader> {
    const chain = loadCatalog(store)
    const { cursor } = chain
    await readToEnd(store, chain)
    if (chain.cursor !== cursor) saveCatalog(store, chain)
    return new CachedReader(store, chain)
  }

  static over({ store, chain }: LedgerReader): CachedReader {
    return new CachedReader(store, chain)
  }

  /** Folds the events themselves, and neither reads nor writes `cache/`. */
  static inMemory({ store, chain }: LedgerReader): CachedReader {
    return new CachedReader(store, chain, false, false)
  }

  override refresh(): boolean {
    return !this.isPast && super.refresh()
  }
}
