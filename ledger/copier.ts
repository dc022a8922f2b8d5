import { AntelogError } from '../events/errors.ts'
import type { Hash } from '../events/hash.ts'
import type { Batch } from './batch.ts'
import type { Chain } from './chain.ts'
import type { Chunk } from './chunks.ts'
import { damageAt } from './damage.ts'
import { formatCheckpoint, isSigned, parseCheckpoint, type Seal } from './note.ts'
import { type Cursor, START, type Store } from './store.ts'
import { SEGMENT_BYTES } from './stores/segments.ts'
import { withdrawnIn } from './withdrawal.ts'

interface Passed extends Chunk {
  readonly seal: Seal
  readonly blobs: readonly Hash[]
  readonly withdrawn: readonly Hash[]
}

/** Writes checked batches of one store to another, as they are. It passes over what the target holds already. */
export class Copier {
  /** Up to here the target holds the source's log. */
  cursor = START
  /** Of the events up to `cursor`, those that this copier wrote. */
  written = 0
  private readonly blobs = new Set<Hash>()
  /** Small batches share an append. */
  private pending: Passed[] = []
  private segmentOffset = 0
  private seal: Seal | undefined

  constructor(
    private readonly source: Store,
    private readonly target: Store,
  ) {}

  add(chain: Chain, batch: Batch, chunk: Chunk): void {
    const { pieces, seal, blobs } = batch
    const { start, position } = pieces[0]!
    const bytes = chunk.bytes.subarray(start, pieces.at(-1)!.end)
    const offset = chunk.offset + start
    // Segments begin between appends, so this makes a copy in files cut its log where the original did.
    const beginsSegment = offset - this.segmentOffset >= SEGMENT_BYTES
    if (beginsSegment) this.segmentOffset = offset
    if (beginsSegment || offset + bytes.length - this.cursor.offset > this.target.batchBytes)
      this.flush(chain)
    const withdrawn = withdrawnIn(batch, chunk)
    this.pending.push({
      position,
      offset,
      bytes,
      seal: seal!,
      blobs: blobs.map(({ hash }) => hash),
      withdrawn,
    })
  }

  /** Writes what is pending up to its last rightly signed seal, and advances the target's checkpoint to that. */
  finish(chain: Chain): void {
    this.pending.length = this.pending.findLastIndex(({ seal }) => isSigned(chain, seal)) + 1
    this.flush(chain)
    const { target, seal } = this
    if (!seal) return
    target.exclusively(() => {
      // An earlier copy may have died between a write and its sync.
      target.sync()
      if ((parseCheckpoint(target.readCheckpoint() ?? '')?.size ?? -1) < seal.size)
        target.writeCheckpoint(formatCheckpoint({ origin: chain.origin, ...seal }))
    })
  }

  private flush(chain: Chain): void {
    const { source, target, pending } = this
    const [first, last] = [pending[0], pending.at(-1)]
    if (!first || !last) return
    // A signature vouches for all that lies before it, so the target never holds a line that no key has signed.
    if (!isSigned(chain, last.seal)) throw damageAt(last.seal.size, "the seal's signature is wrong")
    source.sync()
    if (first.position === 0 && !target.exists()) {
      target.create(first.bytes, formatCheckpoint({ origin: chain.origin, ...first.seal }))
      this.written += first.seal.size + 1
    }
    target.exclusively(() => this.place(pending))
    for (const hash of pending.flatMap(({ withdrawn }) => withdrawn))
      if (!findBlob(source, hash)) target.removeBlob(hash)
    this.cursor = { position: last.seal.size + 1, offset: last.offset + last.bytes.length }
    this.seal = last.seal
    this.pending = []
  }

  /** Returns once the target reads back just these batches. */
  private place(batches: readonly Passed[]): void {
    const { target } = this
    const first = batches[0]!
    const bytes = Buffer.concat(batches.map((batch) => batch.bytes))
    for (let isWritten = false; ;) {
      const held = target.read(first, bytes.length).subarray(0, bytes.length)
      if (held.equals(bytes)) return
      if (isWritten || !held.equals(bytes.subarray(0, held.length))) throw this.differs(first, isWritten)
      const endOffset = first.offset + held.length
      const rest = batches.filter(({ offset, bytes }) => offset + bytes.length > endOffset)
      const { position, offset } = rest[0]!
      // Only the start of the very batch that is about to be written is ever cut off.
      if (offset < endOffset) target.cut({ position, offset })
      for (const { blobs } of rest) for (const hash of blobs) this.copyBlob(hash)
      isWritten = target.append({ position, offset }, bytes.subarray(offset - first.offset))
      if (isWritten) this.written += rest.at(-1)!.seal.size + 1 - position
    }
  }

  /** One that is absent was withdrawn, or else the source fails its check. */
  private copyBlob(hash: Hash): void {
    const bytes = this.blobs.has(hash) ? undefined : findBlob(this.source, hash)
    if (bytes) this.target.writeBlob(hash, bytes)
    this.blobs.add(hash)
  }

  private differs({ position }: Cursor, isWritten: boolean): AntelogError {
    const { name } = this.target
    if (isWritten)
      return new AntelogError(
        'store-failed',
        `${name} does not read back what was written at position ${position}`,
      )
    const cause = `${name} holds another ledger, or one that has gone its own way at or after position ${position}`
    return new AntelogError('conflict', `${cause}. It was left as it is. Copy to a new place`)
  }
}

function findBlob(store: Store, hash: Hash): Buffer | undefined {
  try {
    return store.readBlob(hash)
  } catch (error) {
    if (error instanceof AntelogError && error.code === 'not-found') return undefined
    throw error
  }
}
