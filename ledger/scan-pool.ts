import { Worker } from 'node:worker_threads'
import type { Batch } from './batch.ts'
import type { Chunk } from './chunks.ts'

const CHUNKS_AHEAD_PER_WORKER = 2

/** Deep scans of `chunks` in their order, made on other threads, with a bounded number in flight. */
export async function* scanInParallel(
  chunks: Iterable<Chunk>,
  workers: number,
): AsyncGenerator<[Chunk, Batch[]]> {
  const scanners = Array.from({ length: workers }, () => new Scanner())
  const ahead: Promise<[Chunk, Batch[]]>[] = []
  try {
    for (const chunk of chunks) {
      const freest = scanners.reduce((best, scanner) => (scanner.load < best.load ? scanner : best))
      const scanned = freest.scan(chunk).then((batches): [Chunk, Batch[]] => [chunk, batches])
      scanned.catch(() => {})
      if (ahead.push(scanned) > workers * CHUNKS_AHEAD_PER_WORKER) yield await ahead.shift()!
    }
    for (const scanned of ahead) yield await scanned
  } finally {
    await Promise.all(scanners.map((scanner) => scanner.worker.terminate()))
  }
}

class Scanner {
  readonly worker = new Worker(new URL('../dist/scan-worker.js', import.meta.url), { execArgv: [] })
  private readonly waiting: { resolve(batches: Batch[]): void; reject(error: unknown): void }[] = []

  constructor() {
    this.worker.on('message', (batches: Batch[]) => this.waiting.shift()!.resolve(batches))
    this.worker.on('error', (error) => {
      for (const { reject } of this.waiting.splice(0)) reject(error)
    })
  }

  get load(): number {
    return this.waiting.length
  }

  scan(chunk: Chunk): Promise<Batch[]> {
    const bytes = new Uint8Array(chunk.bytes)
    this.worker.postMessage({ ...chunk, bytes }, [bytes.buffer])
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }))
  }
}
