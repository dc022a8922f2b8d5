import { availableParallelism } from 'node:os'
import { loadCatalog, saveCatalog } from '../../ledger/catalog.ts'
import type { Chain } from '../../ledger/chain.ts'
import { LedgerReader } from '../../ledger/reader.ts'
import type { Store } from '../../ledger/store.ts'
import { Walk } from '../../ledger/walk.ts'
import { Cache } from './cache.ts'

/** Below this, starting threads costs more than they save. A store keeps only one of the two measures. */
const FAR = { bytes: 16 * 1024 * 1024, events: 50_000 }
const MOST_THREADS = 4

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
    const walk = new Walk(store, chain)
    const isFar =
      walk.end.offset - cursor.offset > FAR.bytes && walk.end.position - cursor.position > FAR.events
    const threads = Math.min(availableParallelism(), MOST_THREADS)
    if (isFar && threads > 1) {
      const { walkAhead } = await import('../../ledger/walk-ahead.ts')
      await walkAhead(store, walk, cursor, { threads, deep: false })
    }
    walk.finish()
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
