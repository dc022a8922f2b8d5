import pg from 'pg'
import type { AntelogError } from '../../../events/errors.ts'
import { damageAt } from '../../damage.ts'
import type { Cursor } from '../../store.ts'
import type { Client } from './client.ts'

interface Part {
  readonly offset: number
  readonly bytes: Buffer
}

/** Whoever asks for this much is walking the log, and will want what follows. */
const READ_AHEAD_FROM_BYTES = 2 * 1024 * 1024

// https://www.postgresql.org/docs/current/sql-copy.html, "Binary Format": a header, the rows, and a trailer.
const SIGNATURE = 'PGCOPY'
const HEADER_BYTES = 19
/** A row is the count of its fields, the length and value of its offset, and the length of its bytes. */
const ROW = { offset: 2 + 4, bytes: 2 + 4 + 8 + 4 }

/** Reads the log's bytes. While the caller works on one chunk, the next is on its way. */
export class LogReader {
  private ahead: Promise<Part[]> | undefined

  constructor(
    private readonly client: Client,
    private readonly ledger: string,
  ) {}

  async read(from: Cursor, bytes: number): Promise<Buffer> {
    const endOffset = from.offset + bytes
    const known = unbroken((await this.ahead) ?? [], from.offset)
    this.ahead = undefined
    const fetched = await this.fetch(endOf(known, from.offset), endOffset)
    const parts = unbroken([...known, ...fetched], from.offset)
    if (parts.length === 0 && fetched.length > 0) throw missingAt(from)
    const reached = endOf(parts, from.offset)
    if (bytes >= READ_AHEAD_FROM_BYTES && reached >= endOffset) {
      // The caller will go back to the last whole batch, so the parts that it has now are kept too.
      this.ahead = this.fetch(reached, endOffset + bytes).then(
        (more) => [...parts, ...more],
        () => [],
      )
    }
    const wanted = parts.map((part) => part.bytes.subarray(Math.max(0, from.offset - part.offset)))
    return Buffer.concat(wanted, Math.min(reached, endOffset) - from.offset)
  }

  /** The part of each batch that lies between two offsets. COPY takes no parameters. */
  private async fetch(start: number, end: number): Promise<Part[]> {
    if (start >= end) return []
    const mine = `FROM antelog.batches WHERE ledger = ${pg.escapeLiteral(this.ledger)}`
    const first = `greatest(first_byte, ${start})`
    const rows = await this.client.copyOut(
      `COPY (
        SELECT ${first}, substring(bytes FROM (${first} - first_byte + 1)::integer FOR (least(end_byte, ${end}) - ${first})::integer)
        ${mine} AND first_byte >= coalesce((SELECT max(first_byte) ${mine} AND first_byte <= ${start}), 0)
          AND first_byte < ${end} AND end_byte > ${start}
        ORDER BY first_byte
      ) TO STDOUT (FORMAT binary)`,
      partOf,
    )
    return rows.filter((part) => part !== undefined)
  }
}

export function missingAt({ position }: Cursor): AntelogError {
  return damageAt(position, 'a batch is missing here from the table antelog.batches')
}

function partOf(message: Buffer): Part | undefined {
  const row = message.subarray(
    message.toString('latin1', 0, SIGNATURE.length) === SIGNATURE ? HEADER_BYTES : 0,
  )
  if (row.length < ROW.bytes) return undefined
  return { offset: Number(row.readBigInt64BE(ROW.offset)), bytes: Buffer.from(row.subarray(ROW.bytes)) }
}

/** The parts that hold the bytes from `offset` on, up to the first gap. */
function unbroken(parts: readonly Part[], offset: number): Part[] {
  const chosen: Part[] = []
  for (const part of parts) {
    const end = endOf(chosen, offset)
    if (part.offset > end) break
    if (part.offset + part.bytes.length > end) chosen.push(part)
  }
  return chosen
}

function endOf(parts: readonly Part[], otherwise: number): number {
  const last = parts.at(-1)
  return last ? last.offset + last.bytes.length : otherwise
}
