import type { ErrorReport } from '../../../events/errors.ts'
import type { Hash } from '../../../events/hash.ts'
import type { Cursor } from '../../store.ts'
import type { Address } from './address.ts'

/** How long a writer waits for its turn behind live writers. */
export const TURN_WAIT_MS = 30_000

export interface Attempt {
  /**
   * A UUID that all tries of one append share. The bytes cannot tell whose append it was:
   * two writers with one key can compose the very same batch.
   */
  readonly token: string
  /** An earlier try may have landed, or may yet. Only another's batch in its place then proves that it did not. */
  readonly isRepeat: boolean
}

/**
 * One connection to one ledger on a server. It lives on the drivers' thread, and takes one call at a time.
 * After a failure it is closed and the call is made again on a new one, so every call must bear repeating.
 */
export interface Driver {
  open(): Promise<void>
  /** Must work while another call hangs. */
  close(): Promise<void>
  /** Gives up the claims and the turn, where closing alone would not. */
  leave?(): Promise<void>

  exists(): Promise<boolean>
  create(firstBatch: Buffer, checkpoint: Note, attempt: Attempt): Promise<void>
  end(): Promise<Cursor>
  read(from: Cursor, bytes: number): Promise<Buffer>
  /** False where another writer has appended at `at`, or is waiting for its turn. */
  append(at: Cursor, batch: Buffer, attempt: Attempt): Promise<boolean>
  /** Resolves once the log may have grown past `from`, or after `waitMs`. It may overlap other calls. */
  waitForAppend(from: Cursor, waitMs: number): Promise<void>

  readCheckpoint(): Promise<string | undefined>
  /** Does nothing where the ledger has a later one. */
  writeCheckpoint(checkpoint: Note): Promise<void>

  readBlob(hash: Hash): Promise<Buffer | undefined>
  writeBlob(hash: Hash, bytes: Buffer): Promise<void>
  removeBlob(hash: Hash): Promise<void>

  /** Queues for the sole right to append, first come, first served. False if it does not come in `TURN_WAIT_MS`. */
  takeTurn(): Promise<boolean>
  endTurn(): Promise<void>
  /** With `isRenewal`, the connection that this one replaces had the claim, and may still seem to. */
  claim(stream: string, isRenewal?: boolean): Promise<boolean>
  release(stream: string): Promise<void>
}

/** A checkpoint's text, and the position of its seal. */
export interface Note {
  readonly text: string
  readonly size: number
}

export interface Failure extends ErrorReport {
  /** Whether a new connection may do better. With the code `busy`, the server itself said so. */
  readonly isTransient: boolean
}

export interface DriverModule {
  /** A long call, as for a large blob, calls `onProgress` now and then to put off its deadline. */
  createDriver(address: Address, onProgress: () => void): Driver
  /** What an error of the server's client means. */
  explain(error: Error): Pick<Failure, 'code' | 'message' | 'isTransient'>
}
