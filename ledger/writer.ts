import { isAbsolute, relative } from 'node:path'
import { AntelogError, messageOf } from '../events/errors.ts'
import { sha256 } from '../events/hash.ts'
import { blob } from '../events/marks.ts'
import type { Fact } from '../events/types.ts'
import { loadCatalog, saveCatalog } from './catalog.ts'
import { acceptBatch, type Chain, checkLastSeal, checkpointOf } from './chain.ts'
import { readChunks } from './chunks.ts'
import type { Draft } from './draft.ts'
import { ensureKey, keyFilePath, type SigningKey, syncKey } from './keys.ts'
import { formatCheckpoint, keyIdOf } from './note.ts'
import { LedgerReader } from './reader.ts'
import { scanChunk } from './scan.ts'
import { type Content, foundLedger, sealBatch } from './seal.ts'
import type { Store } from './store.ts'
import { acceptChunk, Walk } from './walk.ts'

const CLOCK_INTERVAL_MS = 100
const CHECKPOINT_INTERVAL_MS = 1000

/** Appends sealed batches. Several writers, in any processes, can share one store. */
export class LedgerWriter extends LedgerReader {
  private readonly keyId: string
  private checkpointedMs = performance.now()
  private checkpointTimer: NodeJS.Timeout | undefined
  private isCheckpointDue = false
  /** The offset up to which this writer knows the log to be durable. */
  private syncedOffset = 0
  private seemsAlone = false
  private stopped: AntelogError | undefined

  private constructor(
    store: Store,
    chain: Chain,
    readonly key: SigningKey,
  ) {
    super(store, chain)
    this.keyId = keyIdOf(chain.origin, key.publicKey)
  }

  /** Makes the ledger if there is none, and recovers one that was interrupted. A damaged one is left as it is. */
  static create(store: Store, key = keyOutside(store), known?: Chain): LedgerWriter {
    try {
      if (!store.exists()) {
        const { bytes, checkpoint } = foundLedger(key)
        syncKey()
        store.create(bytes, checkpoint)
      }
      // The long read of a cold start is done before taking the lock, so that it keeps no writer waiting.
      const chain = known ?? loadCatalog(store)
      const tail = new Walk(store, chain).finish()
      const writer = new LedgerWriter(store, chain, key)
      writer.checkAdmitted()
      if (tail) writer.commit(() => ({}))
      return writer
    } catch (error) {
      store.close()
      throw storeFailure(store, error)
    }
  }

  /**
   * Writes one batch, and returns once it is durable. `compose` is called with the chain up to date,
   * and again if another writer gets in first. Nothing is written where it gives no events.
   * With `mayLag`, a writer that seems to be alone saves a server's round trip, and first tries the chain as it is.
   */
  commit(compose: (chain: Chain) => Content, mayLag = false): void {
    this.exclusively(() => {
      if (!(mayLag && this.seemsAlone && this.store.detectsConflicts)) this.catchUp()
      while (!this.append(compose(this.chain))) this.catchUp()
      if (performance.now() - this.checkpointedMs >= CHECKPOINT_INTERVAL_MS) this.writeCheckpoint()
    })
    if (this.isCheckpointDue)
      this.checkpointTimer ??= setTimeout(() => this.checkpointQuietly(), CHECKPOINT_INTERVAL_MS).unref()
  }

  /**
   * Writes `drafts` in as few batches as the store allows, and removes each from the list once it is durable.
   * A stream that another writer has added to is a conflict, or with `lost`, is put there and passed over.
   */
  send(drafts: Draft[], lost?: Set<string>): void {
    if (this.stopped) throw this.stopped
    while (drafts.length > 0) {
      let bytes = 0
      const overflow = drafts.findIndex((draft) => {
        bytes += draft.bytes.length
        return bytes > this.store.batchBytes
      })
      const batch = drafts.slice(0, overflow < 0 ? drafts.length : Math.max(1, overflow))
      this.commit(({ streams }) => {
        if (!lost) return { drafts: batch }
        const firsts = new Map(batch.toReversed().map(({ stream, rev }) => [stream, rev]))
        for (const [stream, rev] of firsts) if (rev !== (streams.get(stream)?.length ?? 0)) lost.add(stream)
        return { drafts: batch.filter(({ stream }) => !lost.has(stream)) }
      }, true)
      drafts.splice(0, batch.length)
    }
  }

  /** Advances the ledger's `checkpoint` to its last seal, and returns it. */
  checkpoint(): string {
    return this.exclusively(() => {
      this.catchUp()
      return this.writeCheckpoint()
    })
  }

  close(): void {
    try {
      if (this.stopped) return
      if (this.isCheckpointDue) this.checkpoint()
      saveCatalog(this.store, this.chain)
    } finally {
      clearTimeout(this.checkpointTimer)
      this.stopped ??= new AntelogError('closed', 'the ledger is closed')
      this.store.close()
    }
  }

  /** After a failed write or sync nobody knows what the disk holds, and a second sync could falsely succeed. */
  stopIfUnsafe(failure: AntelogError): AntelogError {
    if (failure.code === 'store-failed' || failure.code === 'damaged') this.stopped ??= failure
    return failure
  }

  private exclusively<Result>(work: () => Result): Result {
    if (this.stopped) throw this.stopped
    try {
      return this.store.exclusively(work)
    } catch (error) {
      throw this.stopIfUnsafe(storeFailure(this.store, error))
    }
  }

  /** Reads and syncs what other writers have added. */
  private catchUp(): void {
    const { store, chain } = this
    this.seemsAlone = store.read(chain.cursor, 1).length === 0
    if (!this.seemsAlone) {
      for (const chunk of readChunks(store, chain.cursor))
        if (!acceptChunk(chain, chunk, scanChunk(chunk, false))) break
      checkLastSeal(chain)
      const tail = store.read(chain.cursor, 1).length > 0 && new Walk(store, chain).finish()
      if (tail) this.recover(tail)
    }
    if (this.syncedOffset !== chain.cursor.offset) store.sync()
    this.syncedOffset = chain.cursor.offset
  }

  private recover(tail: Buffer): void {
    this.store.writeBlob(sha256(tail), tail)
    this.store.cut(this.chain.cursor)
    this.append({
      ledgerEvents: [() => ({ type: 'tail.recovered', data: { bytes: tail.length, tail: blob(tail) } })],
    })
  }

  private append({ drafts = [], ledgerEvents = [] }: Content): boolean {
    if (drafts.length + ledgerEvents.length === 0) return true
    const { store, chain } = this
    const now = Date.now()
    const clock = (): Fact => ({ type: 'clock', data: { time: new Date(now).toISOString() } })
    const opening =
      Math.abs(now - chain.clockMs) > CLOCK_INTERVAL_MS ? [clock, ...ledgerEvents] : ledgerEvents
    const sealed = sealBatch(chain, { drafts, ledgerEvents: opening }, this.key, this.keyId)
    for (const { blobs } of sealed.drafts) for (const [hash, bytes] of blobs) store.writeBlob(hash, bytes)
    if (!store.append(chain.cursor, sealed.bytes)) return false
    acceptBatch(chain, sealed.batch, sealed.tree, { ...chain.cursor, bytes: sealed.bytes })
    chain.checkedSize = sealed.tree.end - 1
    this.syncedOffset = chain.cursor.offset
    this.isCheckpointDue = true
    return true
  }

  private writeCheckpoint(): string {
    const note = formatCheckpoint(checkpointOf(this.chain))
    this.store.writeCheckpoint(note)
    clearTimeout(this.checkpointTimer)
    this.checkpointTimer = undefined
    this.checkpointedMs = performance.now()
    this.isCheckpointDue = false
    return note
  }

  private checkpointQuietly(): void {
    this.checkpointTimer = undefined
    try {
      this.checkpoint()
    } catch {
      // A failure that stops the writer is raised by its next call.
    }
  }

  private checkAdmitted(): void {
    if (this.chain.keys.get(this.keyId) === this.key.publicKey) return
    const advice = `It is the one in ${keyFilePath()}. Ask one of its writers to run "antelog key admit ${this.key.publicKey}", or record into a ledger of your own with --ledger`
    throw new AntelogError('refused', `your key is not admitted to write to ${this.store.name}. ${advice}`)
  }
}

export async function withWriter<Result>(
  store: Store,
  work: (writer: LedgerWriter) => Result | Promise<Result>,
): Promise<Result> {
  const writer = LedgerWriter.create(store)
  try {
    return await work(writer)
  } finally {
    writer.close()
  }
}

/** A ledger is made to be handed on, so the private key must never lie inside it. */
function keyOutside(store: Store): SigningKey {
  const path = relative(store.location, keyFilePath())
  if (isAbsolute(store.location) && !path.startsWith('..') && !isAbsolute(path)) {
    throw new AntelogError(
      'refused',
      `the key file ${keyFilePath()} lies inside the ledger. Point ANTELOG_KEY_FILE elsewhere`,
    )
  }
  return ensureKey()
}

function storeFailure(store: Store, error: unknown): AntelogError {
  if (error instanceof AntelogError) return error
  const advice = 'All that was acknowledged is safe. Remove the cause, and start again'
  return new AntelogError('store-failed', `cannot write to ${store.name}: ${messageOf(error)}. ${advice}`)
}
