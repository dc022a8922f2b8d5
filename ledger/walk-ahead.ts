import type { Chain } from './chain.ts'
import { type Chunk, readChunks } from './chunks.ts'
import { scanInParallel } from './scan-pool.ts'
import type { Store } from './store.ts'
import { defaultWorkers, type WorkOptions } from './threads.ts'
import { Walk } from './walk.ts'

/** Below this, starting threads costs more than they save. Not every store counts bytes. */
const FAR = { bytes: 8 * 1024 * 1024, events: 25_000 }
/** More could not keep ahead of the thread that joins their shallow scans. */
const MOST_SHALLOW_THREADS = 4

/** Checks hashes, links and seals from where `chain` stands. */
export async function readToEnd(store: Store, chain: Chain, workers = defaultWorkers()): Promise<Chain> {
  const walk = new Walk(store, chain)
  await walkAhead(walk, { workers: Math.min(workers, MOST_SHALLOW_THREADS) })
  walk.finish()
  return chain
}

/** Takes a long walk as far as several threads can. Whatever stops them, `finish` meets again and names. */
export async function walkAhead(
  walk: Walk,
  { workers = defaultWorkers(), onProgress }: WorkOptions,
): Promise<void> {
  const { store, chain, end } = walk
  const isFar = Number.isFinite(end.offset)
    ? end.offset - chain.cursor.offset > FAR.bytes
    : end.position - chain.cursor.position > FAR.events
  if (workers < 2 || !isFar) return
  const chunks = untilUnreadable(readChunks(store, chain.cursor, end))
  for await (const [chunk, batches] of scanInParallel(chunks, workers, walk.isDeep)) {
    if (!walk.accept(chunk, batches)) return
    const done = Math.max(chain.cursor.offset / end.offset, chain.cursor.position / end.position)
    onProgress?.({ task: 'verifying', done: Math.min(100, Math.floor(100 * done)), total: 100 })
  }
}

function* untilUnreadable(chunks: Iterable<Chunk>): Generator<Chunk> {
  try {
    yield* chunks
  } catch {
    // A fault in an earlier chunk, still being scanned, must be reported first.
  }
}
