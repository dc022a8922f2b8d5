import { type Chunk, readChunks } from './chunks.ts'
import { scanInParallel } from './scan-pool.ts'
import type { Cursor, Store } from './store.ts'
import type { Walk } from './walk.ts'

interface Options {
  readonly threads: number
  readonly deep: boolean
  readonly onChunk?: (chunk: Chunk) => void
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
