import { setImmediate as nextTurn } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import type { Batch } from './batch.ts'
import { builtFile } from './built.ts'
import type { Chunk } from './chunks.ts'
import { scanChunk } from './scan.ts'

/** One to scan and two to wait, so that a worker never idles while this thread scans or checks. */
const CHUNKS_PER_WORKER = 3

interface Job {
  readonly chunk: Chunk
  batches?: Batch[]
  done?: Promise<void>
}

/** Scans of `chunks` in their order, on `threads` threads. This one takes a chunk whenever the others are busy. */
export async function* scanInParallel(
  chunks: Iterable<Chunk>,
  threads: number,
  deep: boolean,
): AsyncGenerator<[Chunk, Batch[]]> {
  const scanners = Array.from({ length: threads - 1 }, () => new Scanner(deep))
  const jobs: Job[] = []
  async function* takeDone(mostLeft: number): AsyncGenerator<[Chunk, Batch[]]> {
    while (jobs.length > mostLeft || jobs[0]?.batches) {
      const job = jobs.shift()!
      await job.done
      yield [job.chunk, job.batches!]
    }
  }
  try {
    for (const chunk of chunks) {
      const scanner = scanners.find(({ load }) => load < CHUNKS_PER_WORKER)
      jobs.push(scanner?.scan(chunk) ?? { chunk, batches: scanChunk(chunk, deep) })
      await nextTurn()
      yield* takeDone(threads * CHUNKS_PER_WORKER)
    }
    yield* takeDone(0)
  } finally {
    await Promise.all(scanners.map((scanner) => scanner.worker.terminate()))
  }
}

class Scanner {
  readonly worker: Worker
  private readonly waiting: { resolve(batches: Batch[]): void; reject(error: unknown): void }[] = []

  constructor(deep: boolean) {
    this.worker = new Worker(builtFile('scan-worker.js'), {
      execArgv: [],
      workerData: deep,
      // A scan keeps little, so a small nursery is enough, and saves memory.
      resourceLimits: { maxYoungGenerationSizeMb: 12 },
    })
    this.worker.on('message', (batches: Batch[]) => this.waiting.shift()!.resolve(batches))
    this.worker.on('error', (error) => {
      for (const { reject } of this.waiting.splice(0)) reject(error)
    })
  }

  get load(): number {
    return this.waiting.length
  }

  scan(chunk: Chunk): Job {
    const bytes = new Uint8Array(chunk.bytes)
    this.worker.postMessage({ ...chunk, bytes }, [bytes.buffer])
    const job: Job = { chunk }
    job.done = new Promise<Batch[]>((resolve, reject) => this.waiting.push({ resolve, reject })).then(
      (batches) => {
        job.batches = batches
      },
    )
    job.done.catch(() => {})
    return job
  }
}
