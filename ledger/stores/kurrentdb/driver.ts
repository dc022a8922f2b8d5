import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import { AntelogError } from '../../../events/errors.ts'
import type { Hash } from '../../../events/hash.ts'
import { damageAt } from '../../damage.ts'
import { parseCheckpoint } from '../../note.ts'
import type { Cursor } from '../../store.ts'
import type { Address } from '../server/address.ts'
import { type Attempt, type Driver, type Note, TURN_WAIT_MS } from '../server/driver.ts'
import { LEASE_EVENTS, Leases } from './leases.ts'
import { Log } from './log.ts'
import { readPieces, writePieces } from './pieces.ts'
import { Streams } from './streams.ts'

export { explain } from './errors.ts'

/** The lease on the right to append. No stream has this name. */
const TURN = ''
/** How often a writer that meets no conflict looks whether another waits for a turn. */
const LOOK_MS = 100
const TURN_POLL_MS = 10

export function createDriver(address: Address, onProgress: () => void): Driver {
  return new KurrentDriver(new Streams(address, onProgress), address.ledger)
}

class KurrentDriver implements Driver {
  private readonly log: Log
  private readonly leases: Leases
  private readonly checkpoints: string
  private foundFreeMs = Number.NEGATIVE_INFINITY

  constructor(
    private readonly streams: Streams,
    private readonly ledger: string,
  ) {
    this.log = new Log(streams, `antelog-${ledger}`, (hash) => `antelog_batch-${ledger}-${hash}`)
    this.leases = new Leases(streams, `antelog_leases-${ledger}`)
    this.checkpoints = `antelog_checkpoints-${ledger}`
  }

  async open(): Promise<void> {
    // The client connects at its first call.
  }

  async close(): Promise<void> {
    this.leases.stop()
    await this.streams.close()
  }

  leave(): Promise<void> {
    return this.leases.giveUpAll()
  }

  /** A ledger whose stream was deleted is damaged, not absent: a new one must not take its place. */
  async exists(): Promise<boolean> {
    if (await this.streams.last(this.log.stream)) return true
    return (await this.streams.wasCut(this.log.stream)) || !!(await this.streams.last(this.checkpoints))
  }

  async create(firstBatch: Buffer, { text }: Note, { token }: Attempt): Promise<void> {
    await this.checkRetention(this.log.stream)
    if (!(await this.log.append(0, firstBatch, token, text))) return
    // Old leases are of no use, but a login that may not say so can still record.
    await this.streams.client
      .setStreamMetadata(this.leases.stream, { maxCount: LEASE_EVENTS })
      .catch(() => {})
  }

  async end(): Promise<Cursor> {
    await this.checkWhole()
    const last = await this.streams.last(this.log.stream)
    return { position: (last?.revision ?? -1) + 1, offset: Number.POSITIVE_INFINITY }
  }

  read({ position }: Cursor, bytes: number): Promise<Buffer> {
    return this.log.read(position, bytes)
  }

  async append({ position }: Cursor, batch: Buffer, { token, isRepeat }: Attempt): Promise<boolean> {
    if (!isRepeat && (await this.mustYield())) return false
    if (await this.log.append(position, batch, token)) return true
    const length = ((await this.streams.last(this.log.stream))?.revision ?? -1) + 1
    if (length >= position) return false
    throw damageAt(length, `the stream ${this.log.stream} was cut off here, though it had ${position} events`)
  }

  async waitForAppend({ position }: Cursor, waitMs: number): Promise<void> {
    const subscription = this.streams.client.subscribeToStream(this.log.stream, {
      fromRevision: BigInt(position - 1),
    })
    const signal = AbortSignal.timeout(waitMs)
    try {
      await once(subscription.on('error', () => {}).resume(), 'data', { signal })
    } catch (error) {
      if (!signal.aborted) throw error
    } finally {
      await subscription.unsubscribe()
    }
  }

  async readCheckpoint(): Promise<string | undefined> {
    const last = await this.streams.last(this.checkpoints)
    if (last) return last.data.toString()
    await this.checkWhole()
    if (await this.streams.wasCut(this.checkpoints)) return undefined
    return this.log.firstCheckpoint()
  }

  async writeCheckpoint({ text, size }: Note): Promise<void> {
    await this.checkWhole()
    for (;;) {
      const last = await this.streams.last(this.checkpoints)
      if (last && (parseCheckpoint(last.data.toString())?.size ?? -1) >= size) return
      const event = { id: randomUUID(), type: 'checkpoint', data: Buffer.from(text) }
      if ((await this.streams.append(this.checkpoints, last?.revision, [event])) !== undefined) return
    }
  }

  readBlob(hash: Hash): Promise<Buffer | undefined> {
    return readPieces(this.streams, this.blobStream(hash))
  }

  writeBlob(hash: Hash, bytes: Buffer): Promise<void> {
    return writePieces(this.streams, this.blobStream(hash), bytes)
  }

  /** A soft delete, so that the same bytes can be recorded again. The server's next scavenge erases them. */
  async removeBlob(hash: Hash): Promise<void> {
    if (await this.streams.last(this.blobStream(hash)))
      await this.streams.client.deleteStream(this.blobStream(hash))
  }

  async takeTurn(): Promise<boolean> {
    const deadlineMs = performance.now() + TURN_WAIT_MS
    if (!this.leases.has(TURN)) await this.leases.ask(TURN)
    while (!this.leases.isFirst(TURN)) {
      if (performance.now() > deadlineMs) return false
      await setTimeout(TURN_POLL_MS)
      await this.leases.look()
    }
    return true
  }

  endTurn(): Promise<void> {
    return this.leases.giveUp(TURN)
  }

  async claim(stream: string, isRenewal = false): Promise<boolean> {
    const { leases } = this
    if (isRenewal) return leases.ask(stream).then(() => true)
    if (!leases.isFirst(stream)) await leases.look()
    if (leases.isFirst(stream)) await leases.ask(stream)
    if (!leases.isFirst(stream)) await leases.giveUp(stream)
    return leases.has(stream)
  }

  release(stream: string): Promise<void> {
    return this.leases.giveUp(stream)
  }

  private blobStream(hash: Hash): string {
    return `antelog_blob-${this.ledger}-${hash}`
  }

  private async mustYield(): Promise<boolean> {
    const { leases } = this
    if (leases.has(TURN)) return false
    if (!leases.isFirst(TURN) || performance.now() - this.foundFreeMs > LOOK_MS) {
      await leases.look()
      this.foundFreeMs = performance.now()
    }
    return !leases.isFirst(TURN)
  }

  /** Reading revision 0 fails where the stream was deleted or truncated. */
  private async checkWhole(): Promise<void> {
    await this.log.read(0, 1)
    await Promise.all([this.checkRetention(this.log.stream), this.checkRetention(this.checkpoints)])
  }

  private async checkRetention(stream: string): Promise<void> {
    const { maxAge, maxCount } = await this.streams.metadata(stream)
    if (maxAge === undefined && maxCount === undefined) return
    const cause = `the stream ${stream} has ${maxAge === undefined ? '$maxCount' : '$maxAge'} set, so the server will drop its oldest events`
    throw new AntelogError('refused', `${cause}. Remove that from the stream's metadata`)
  }
}
