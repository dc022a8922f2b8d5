import { EventEmitter, once } from 'node:events'
import type pg from 'pg'
import type { Hash } from '../../../events/hash.ts'
import { countLines } from '../../chunks.ts'
import { type Cursor, START } from '../../store.ts'
import type { Address } from '../server/address.ts'
import { type Attempt, type Driver, type Note, TURN_WAIT_MS } from '../server/driver.ts'
import { Client } from './client.ts'
import { LogReader, missingAt } from './log-reader.ts'
import { SCHEMA } from './schema.ts'
import { CHANNEL } from './statements.ts'

export { explain } from './errors.ts'

const PIECE_BYTES = 1024 * 1024
const LOCK_NOT_AVAILABLE = '55P03'

// The probes make the server notice within half a minute that a machine is gone, and free its locks.
const SETTINGS = `
  SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
  SET lock_timeout = ${TURN_WAIT_MS}; SET default_transaction_isolation = 'read committed'; SET bytea_output = hex;
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`

export function createDriver(address: Address, onProgress: () => void): Driver {
  return new PostgresDriver(address, onProgress)
}

/** A batch is one row, and so one transaction. Its key is the byte at which it starts. */
class PostgresDriver implements Driver {
  private readonly client: Client
  private readonly log: LogReader
  private readonly appends = new EventEmitter().setMaxListeners(0)
  private listening: Promise<unknown> | undefined
  private hasTurn = false

  constructor(
    address: Address,
    private readonly onProgress: () => void,
  ) {
    this.client = new Client(address)
    this.log = new LogReader(this.client, address.ledger)
    // The next call meets a broken connection, so whoever waits is woken to make one.
    this.client.pg.on('error', () => this.appends.emit('append'))
    this.client.pg.on(
      'notification',
      ({ payload }) => payload === address.ledger && this.appends.emit('append'),
    )
  }

  async open(): Promise<void> {
    await this.client.pg.connect()
    await this.client.query(SETTINGS)
  }

  async close(): Promise<void> {
    this.client.close()
  }

  async leave(): Promise<void> {
    await this.client.query('SELECT pg_advisory_unlock_all()')
  }

  async exists(): Promise<boolean> {
    return (await this.hasTables()) && (await this.client.run('exists')).length > 0
  }

  async create(firstBatch: Buffer, checkpoint: Note, { token }: Attempt): Promise<void> {
    const { client } = this
    await client.query("BEGIN; SELECT pg_advisory_xact_lock(hashtextextended('antelog', 0))")
    try {
      // Even with IF NOT EXISTS, making a schema needs a right that the owner of one may lack.
      const schemas = await client.query("SELECT FROM pg_catalog.pg_namespace WHERE nspname = 'antelog'")
      if (schemas.length === 0) await client.query('CREATE SCHEMA antelog')
      if (!(await this.hasTables())) await client.query(SCHEMA)
      if (await this.insert(START, firstBatch, token)) await this.writeCheckpoint(checkpoint)
      await client.query('COMMIT')
    } catch (error) {
      await client.query('ROLLBACK').catch(() => {})
      throw error
    }
  }

  async end(): Promise<Cursor> {
    const [last] = await this.client.run<{ end_position: string; end_byte: string }>('end')
    return last ? { position: Number(last.end_position), offset: Number(last.end_byte) } : START
  }

  read(from: Cursor, bytes: number): Promise<Buffer> {
    return this.log.read(from, bytes)
  }

  async append(at: Cursor, batch: Buffer, { token, isRepeat }: Attempt): Promise<boolean> {
    // With the turn in hand, no earlier try is still at work on the server, and nobody is yielded to.
    const needsTurn = isRepeat && !this.hasTurn
    if (needsTurn) await this.client.run('takeTurn')
    try {
      if (await this.insert(at, batch, token)) return true
      const [there] = await this.client.run<{ token: string }>('tokenAt', at.offset)
      if (!there && (needsTurn || this.hasTurn)) throw missingAt(at)
      return there?.token === token
    } finally {
      if (needsTurn) await this.client.run('endTurn')
    }
  }

  async waitForAppend(from: Cursor, waitMs: number): Promise<void> {
    const notified = once(this.appends, 'append', { signal: AbortSignal.timeout(waitMs) }).catch(() => {})
    this.listening ??= this.client.query(`LISTEN ${CHANNEL}`)
    await this.listening
    if ((await this.end()).offset <= from.offset) await notified
  }

  async readCheckpoint(): Promise<string | undefined> {
    return (await this.client.run<{ note: Buffer }>('readCheckpoint'))[0]?.note.toString()
  }

  async writeCheckpoint({ size, text }: Note): Promise<void> {
    await this.client.run('writeCheckpoint', size, Buffer.from(text))
  }

  async readBlob(hash: Hash): Promise<Buffer | undefined> {
    const parts: Buffer[] = []
    for (;;) {
      const [row] = await this.client.run<{ pieces: number; bytes: Buffer }>('readPiece', hash, parts.length)
      if (!row) return undefined
      if (parts.push(row.bytes) >= row.pieces) return Buffer.concat(parts)
      this.onProgress()
    }
  }

  async writeBlob(hash: Hash, bytes: Buffer): Promise<void> {
    const pieces = Math.max(1, Math.ceil(bytes.length / PIECE_BYTES))
    const rows = pieces > 1 ? await this.client.run<{ piece: number }>('listPieces', hash) : []
    const present = new Set(rows.map(({ piece }) => piece))
    for (let piece = 0; piece < pieces; piece++) {
      const part = bytes.subarray(piece * PIECE_BYTES, (piece + 1) * PIECE_BYTES)
      if (!present.has(piece)) await this.client.run('writePiece', hash, piece, pieces, part)
      this.onProgress()
    }
  }

  async removeBlob(hash: Hash): Promise<void> {
    await this.client.run('removeBlob', hash)
  }

  async takeTurn(): Promise<boolean> {
    try {
      if (!this.hasTurn) await this.client.run('takeTurn')
      this.hasTurn = true
    } catch (error) {
      if ((error as pg.DatabaseError).code !== LOCK_NOT_AVAILABLE) throw error
    }
    return this.hasTurn
  }

  async endTurn(): Promise<void> {
    if (this.hasTurn) await this.client.run('endTurn')
    this.hasTurn = false
  }

  async claim(stream: string): Promise<boolean> {
    return (await this.client.run('claim', stream)).length > 0
  }

  async release(stream: string): Promise<void> {
    await this.client.run('release', stream)
  }

  /** Asks the catalog's table itself, whose cache would be stale in a transaction that has waited for another. */
  private async hasTables(): Promise<boolean> {
    const tables = await this.client.query(
      "SELECT FROM pg_catalog.pg_tables WHERE schemaname = 'antelog' AND tablename = 'batches'",
    )
    return tables.length > 0
  }

  private async insert({ position, offset }: Cursor, batch: Buffer, token: string): Promise<boolean> {
    return (
      (await this.client.run('append', offset, position, position + countLines(batch), token, batch)).length >
      0
    )
  }
}
