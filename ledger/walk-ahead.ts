import { availableParallelism } from 'node:os'
import type { Chain } from './chain.ts'
import { type Chunk, readChunks } from './chunks.ts'
import { scanInParallel } from './scan-pool.ts'
import type { Cursor, Store } from './store.ts'
import { Walk } from './walk.ts'

interface Options {
  readonly threads: number
  readonly deep: boolean
  readonly onChunk?: (chunk: Chunk) => void
}

/** Below this, starting threads costs more than they save. A store keeps only one of the two measures. */
const FAR = { bytes: 16 * 1024 * 1024, events: 50_000 }
const MOST_THREADS = 4

/** Checks hashes, links and seals from where `chain` stands, on several threads where much is new. */
export async function readToEnd(store: Store, chain: Chain, mostThreads = MOST_THREADS): Promise<Chain> {
  const { cursor } = chain
  const walk = new Walk(store, chain)
  const isFar =
    walk.end.offset - cursor.offset > FAR.bytes && walk.end.position - cursor.position > FAR.events
  const threads = Math.min(availableParallelism(), mostThreads)
  if (isFar && threads > 1) await walkAhead(store, walk, cursor, { threads, deep: false })
  walk.finish()
  return chain
}

/** Takes the walk as far as several threads can. Whatever stops them, `finish` meets again and names. */
export async function walkAhead(
  store: Store,
  walk: Walk,
  from: Cursor,
  { threads, deep, onChunk }: Options,
): Promise<void> {
  const chunks = untilUnreadable(readChunks(store, from, walk.end))
  for await (const [chunk, batches] of scanInParallel(chunks, threads, deep)) {
    if (!walk.accept(chunk, batches)) return
    onChunk?.(chunk)
  }
}

function* untilUnreadable(chunks: Iterable<Chunk>): Generator<Chunk> {
  try {
    yield* chunks
  } catch {
    // A fault in an earlier chunk, still being scanned, must be reported first.
  }
}
