import type { Hash } from '../events/hash.ts'

/** The start of a line: its number, and how many bytes of the whole log lie before it. */
export interface Cursor {
  readonly position: number
  readonly offset: number
}

export const START: Cursor = { position: 0, offset: 0 }

/**
 * Where a ledger's bytes are kept. A store knows nothing of events, hashes or seals.
 * Its calls are synchronous, so that a loop which never awaits is still held back by the disk,
 * and so that an exiting process can write what it has.
 */
export interface Store {
  /** Opens the same store in another thread. It may hold a password: never print it. */
  readonly location: string
  /** The location as messages show it. */
  readonly name: string
  /** Where indexes and projections may be kept, if anywhere. */
  readonly cacheFolder: string | undefined
  /** The size that a writer keeps a batch under, unless one event is larger. */
  readonly batchBytes: number
  /** Whether `append` finds out by itself that another writer has got in first. */
  readonly detectsConflicts?: boolean

  exists(): boolean
  /** Makes the ledger whole or not at all. Does nothing if another writer has just made it. */
  create(firstBatch: Buffer, checkpoint: string): void

  /** Where the log ends now. A store gives Infinity for the measure that it does not keep. */
  end(): Cursor
  /** At least `bytes` bytes from `from`, or fewer where the log or a segment ends. Empty at the end. */
  read(from: Cursor, bytes: number): Buffer
  /** Resolves once the log may have grown past `from`, or after `waitMs`. Without it, a reader polls. */
  waitForAppend?(from: Cursor, waitMs: number): Promise<void>
  readCheckpoint(): string | undefined
  /** Throws `not-found` if the blob is absent. The caller checks its hash. */
  readBlob(hash: Hash): Buffer

  /** Runs `work` while other writers wait. A store whose `append` detects conflicts may just call it. */
  exclusively<Result>(work: () => Result): Result
  /** Durable on return. False, with nothing written, if another writer has appended at `at` or has the turn. */
  append(at: Cursor, batch: Buffer): boolean
  /** Makes durable what another writer appended, and may have died before syncing. */
  sync(): void
  /** Cuts off a broken tail. */
  cut(at: Cursor): void
  /** A store whose `exclusively` lets writers overlap keeps the later of two checkpoints. */
  writeCheckpoint(note: string): void
  writeBlob(hash: Hash, bytes: Uint8Array): void
  /** Deletes a withdrawn blob's bytes, so that `readBlob` finds it absent. Does nothing if it is. */
  removeBlob(hash: Hash): void

  /** Marks a run as being recorded by a live process, and returns its release. Nothing if another has it. */
  claim(stream: string): (() => void) | undefined
  /** A token of the store's identity and present state, which a cache keeps. */
  stamp(): string
  /** Whether this is the store that gave `stamp`, with no sign of a change but appends. */
  matches(stamp: string): boolean
  close(): void
}
