// The chain as last seen, kept in `cache/` so that opening a ledger reads only what is new. `verify` never uses it.

import { mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import { hashLine, sha256 } from '../events/hash.ts'
import { LEDGER_STREAM } from '../events/names.ts'
import { replaceFile } from './aside.ts'
import { type Chain, emptyChain } from './chain.ts'
import { type PackedHeads, packHeads, unpackHeads } from './packed-heads.ts'
import type { Store } from './store.ts'

type Catalog = Omit<Chain, 'streams'> & { readonly stamp: string; readonly heads: PackedHeads }

const FILE = 'catalog.3'
const CHECKSUM_BYTES = 64

/** The cached chain, or an empty one where the cache is missing, corrupt, foreign or not of this log. */
export function loadCatalog(store: Store): Chain {
  if (store.cacheFolder === undefined) return emptyChain()
  try {
    const file = readFileSync(join(store.cacheFolder, FILE))
    const body = file.subarray(CHECKSUM_BYTES)
    if (file.toString('latin1', 0, CHECKSUM_BYTES) !== sha256(body)) return emptyChain()
    const { stamp, heads, ...rest }: Catalog = deserialize(body)
    const chain = { ...rest, streams: unpackHeads(heads) }
    return store.matches(stamp) && endsAtItsSeal(store, chain) ? chain : emptyChain()
  } catch {
    return emptyChain()
  }
}

/** Does nothing where the cache cannot be written: a read-only ledger is only slower to open. */
export function saveCatalog(store: Store, { streams, ...rest }: Chain): void {
  if (store.cacheFolder === undefined) return
  try {
    const body = serialize({ ...rest, stamp: store.stamp(), heads: packHeads(streams) } satisfies Catalog)
    mkdirSync(store.cacheFolder, { recursive: true })
    replaceFile(join(store.cacheFolder, FILE), Buffer.concat([Buffer.from(sha256(body)), body]))
  } catch {
    // See above.
  }
}

/** The seal holds the size and the root of the log, so the same seal means the same log. */
function endsAtItsSeal(store: Store, { seal, cursor, streams }: Chain): boolean {
  const length = cursor.offset - seal!.offset
  const line = store.read({ position: seal!.size, offset: seal!.offset }, length).toString('utf8', 0, length)
  return line.endsWith('\n') && hashLine(line.slice(0, -1)) === streams.get(LEDGER_STREAM)!.hash
}
