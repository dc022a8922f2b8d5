import { availableParallelism } from 'node:os'
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads'
import { AntelogError, type ErrorReport, reviveError } from '../events/errors.ts'
import { builtFile } from './built.ts'
import type { Chain } from './chain.ts'
import type { Draft } from './draft.ts'
import type { Destination } from './outbox.ts'
import type { LedgerWriter } from './writer.ts'

/** The cells that the two threads share. */
export const CELL = { answered: 0, isReady: 1, hasFailed: 2 } as const

export interface BulkSetup {
  readonly location: string
  readonly port: MessagePort
  readonly cells: Int32Array
}

/** The chain to go on from, drafts to write, or null to ask for the chain back. */
export type BulkRequest = Chain | Draft[] | null

export interface BulkReturn {
  readonly chain: Chain | undefined
  /** What it was sent from its first failure on. */
  readonly unsent: Draft[]
  readonly failure: ErrorReport | undefined
}

/** So much must come with nobody waiting for it before a thread is worth starting. */
const BULK_BYTES = 4 * 1024 * 1024
/** Copying a chain to the other thread and back costs about as much as this many bytes for each stream. */
const BYTES_PER_STREAM = 2048
const MOST_UNANSWERED = 8
const LONGEST_SILENCE_MS = 600_000

/**
 * Sends drafts to a writer. While a loop records in bulk and waits for nothing, another thread builds the tree,
 * signs, writes and syncs. Whoever needs the writer, or a durable result, first takes the chain back.
 */
export class BulkWriter implements Destination {
  private bulkBytes = 0
  private thread: BulkSetup | undefined
  /** Above 0 while the other thread has the chain. */
  private asked = 0
  private readonly unsent: Draft[] = []

  constructor(private readonly writer: LedgerWriter) {}

  send(drafts: Draft[], durably: boolean): void {
    for (const { bytes } of drafts) this.bulkBytes += bytes.length
    if (durably || !this.isLent()) return this.takeBack(durably).send(drafts)
    this.ask(drafts.splice(0))
    this.waitUntil(this.asked - MOST_UNANSWERED)
  }

  /** The writer, with all that was sent durable and in its chain. */
  takeBack(endsBulk = true): LedgerWriter {
    const { writer, thread } = this
    if (endsBulk) this.bulkBytes = 0
    if (thread && this.asked > 0) {
      this.ask(null)
      this.waitUntil(this.asked)
      const { chain, unsent, failure }: BulkReturn = receiveMessageOnPort(thread.port)!.message
      this.asked = 0
      this.bulkBytes = 0
      Object.assign(writer.chain, chain)
      this.unsent.push(...unsent)
      if (failure) writer.stopIfUnsafe(reviveError(failure))
    }
    if (this.unsent.length > 0) writer.send(this.unsent)
    return writer
  }

  /** Ends the thread. Call `takeBack` first. */
  close(): void {
    this.thread?.port.close()
  }

  /** Lends the chain once that pays. A thread that never gets ready is never used, and so never waited for. */
  private isLent(): boolean {
    const { writer } = this
    if (this.asked > 0) return Atomics.load(this.thread!.cells, CELL.hasFailed) === 0
    const isWorthIt = this.bulkBytes >= BULK_BYTES + BYTES_PER_STREAM * writer.chain.streams.size
    if (!isWorthIt || this.unsent.length > 0 || availableParallelism() < 2) return false
    this.thread ??= startThread(writer.store.location)
    if (Atomics.load(this.thread.cells, CELL.isReady) === 0) return false
    // This also ends the writer's own timer, and throws if it has stopped.
    writer.checkpoint()
    this.thread.cells.set([0, 1, 0])
    this.ask(writer.chain)
    return true
  }

  private ask(request: BulkRequest): void {
    const owned = Array.isArray(request)
      ? request.filter(({ bytes }) => bytes.length === bytes.buffer.byteLength)
      : []
    this.thread!.port.postMessage(
      request,
      owned.map(({ bytes }) => bytes.buffer as ArrayBuffer),
    )
    this.asked++
  }

  private waitUntil(answers: number): void {
    const { cells } = this.thread!
    for (
      let seen = Atomics.load(cells, CELL.answered);
      seen < answers;
      seen = Atomics.load(cells, CELL.answered)
    ) {
      if (Atomics.wait(cells, CELL.answered, seen, LONGEST_SILENCE_MS) !== 'timed-out') continue
      this.asked = 0
      const cause = `a write to ${this.writer.store.name} has not ended after ${LONGEST_SILENCE_MS / 1000} s`
      throw this.writer.stopIfUnsafe(new AntelogError('store-failed', cause))
    }
  }
}

function startThread(location: string): BulkSetup {
  const { port1, port2 } = new MessageChannel()
  const cells = new Int32Array(new SharedArrayBuffer(12))
  const workerData: BulkSetup = { location, port: port2, cells }
  const worker = new Worker(builtFile('bulk-worker.js'), {
    workerData,
    transferList: [port2],
    execArgv: [],
    // It keeps little, and a small nursery frees spent batches sooner.
    resourceLimits: { maxYoungGenerationSizeMb: 12 },
  })
  worker.on('error', () => {}).unref()
  return { location, port: port1, cells }
}
