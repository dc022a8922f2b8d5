import { randomUUID } from 'node:crypto'
import { bufferOf } from '../../../events/bytes.ts'
import { AntelogError } from '../../../events/errors.ts'
import type { Hash } from '../../../events/hash.ts'
import { damageAt } from '../../damage.ts'
import { parseCheckpoint } from '../../note.ts'
import type { Cursor, Store } from '../../store.ts'
import { userCacheOf } from '../../user-folders.ts'
import { parseAddress } from './address.ts'
import { type Note, TURN_WAIT_MS } from './driver.ts'
import { Session } from './session.ts'

/** KurrentDB takes at most 1 MiB in one append, types included. */
const BATCH_BYTES = { postgres: 1024 * 1024, kurrentdb: 512 * 1024 }
/** A call is given a second more for each mebibyte that it moves. */
const SLOWEST_BYTES_PER_MS = 1024 * 1.024

/** A ledger in PostgreSQL or KurrentDB. It connects at its first call. */
export class ServerStore implements Store {
  readonly name: string
  readonly cacheFolder: string
  readonly batchBytes: number
  readonly detectsConflicts = true
  private readonly session: Session
  private isExclusive = false
  private hasTurn = false

  constructor(readonly location: string) {
    const address = parseAddress(location)
    this.name = address.name
    this.cacheFolder = userCacheOf(this.name)
    this.batchBytes = BATCH_BYTES[address.kind]
    this.session = new Session(address)
  }

  exists(): boolean {
    return this.session.call('exists', [])
  }

  create(firstBatch: Buffer, checkpoint: string): void {
    const token = randomUUID()
    this.session.call('create', (isRepeat) => [firstBatch, noteOf(checkpoint), { token, isRepeat }])
  }

  end(): Cursor {
    return this.session.call('end', [])
  }

  read({ position, offset }: Cursor, bytes: number): Buffer {
    return this.session.call('read', [{ position, offset }, bytes], bytes / SLOWEST_BYTES_PER_MS)
  }

  waitForAppend({ position, offset }: Cursor, waitMs: number): Promise<void> {
    return this.session.callLater('waitForAppend', [{ position, offset }, waitMs], waitMs)
  }

  readCheckpoint(): string | undefined {
    return this.session.call('readCheckpoint', [])
  }

  readBlob(hash: Hash): Buffer {
    const bytes = this.session.call('readBlob', [hash])
    if (!bytes) throw new AntelogError('not-found', `the blob ${hash} is absent`)
    return bytes
  }

  /** A writer that meets no other takes no lock. One that loses a race queues for a turn, and so never starves. */
  exclusively<Result>(work: () => Result): Result {
    this.isExclusive = true
    try {
      return work()
    } finally {
      if (this.hasTurn) this.session.callOnce('endTurn', [])
      this.isExclusive = this.hasTurn = false
    }
  }

  append({ position, offset }: Cursor, batch: Buffer): boolean {
    const token = randomUUID()
    const isWritten = this.session.call(
      'append',
      (isRepeat) => [{ position, offset }, batch, { token, isRepeat }],
      batch.length / SLOWEST_BYTES_PER_MS,
    )
    if (!isWritten && this.isExclusive) this.takeTurn()
    return isWritten
  }

  sync(): void {
    // A server shows a batch only once it is durable.
  }

  cut({ position }: Cursor): void {
    throw damageAt(position, 'the last batch is broken, though the server writes a batch whole or not at all')
  }

  writeCheckpoint(note: string): void {
    this.session.call('writeCheckpoint', [noteOf(note)])
  }

  writeBlob(hash: Hash, bytes: Uint8Array): void {
    this.session.call('writeBlob', [hash, bufferOf(bytes)])
  }

  removeBlob(hash: Hash): void {
    this.session.call('removeBlob', [hash])
  }

  claim(stream: string): (() => void) | undefined {
    const { session } = this
    if (session.claims.has(stream) || !session.call('claim', [stream])) return undefined
    session.claims.add(stream)
    return () => session.claims.delete(stream) && session.callOnce('release', [stream])
  }

  /** The cache lies on this machine, where no stranger's ledger can bring one along. */
  stamp(): string {
    return this.name
  }

  matches(stamp: string): boolean {
    return stamp === this.name
  }

  close(): void {
    this.session.close()
  }

  private takeTurn(): void {
    this.hasTurn = true
    if (this.session.call('takeTurn', [], TURN_WAIT_MS)) return
    const cause = `another live writer has held its turn at ${this.name} for ${TURN_WAIT_MS / 1000} s`
    throw new AntelogError('busy', `${cause}. Nothing was written. Let it go on or end it, and try again`)
  }
}

function noteOf(text: string): Note {
  return { text, size: parseCheckpoint(text)!.size }
}
