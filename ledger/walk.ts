import { AntelogError } from '../events/errors.ts'
import { LIMITS } from '../events/limits.ts'
import type { Batch } from './batch.ts'
import { acceptBatch, type Chain, checkLastSeal, sealedTree } from './chain.ts'
import { type Chunk, isBefore, readChunks, SEAL_END } from './chunks.ts'
import { damageAt } from './damage.ts'
import { describeBadNote, diagnose } from './diagnose.ts'
import { type Checkpoint, isSigned, parseCheckpoint } from './note.ts'
import { scanChunk } from './scan.ts'
import { sleep } from './sleep.ts'
import type { Cursor, Store } from './store.ts'

export interface WalkOptions {
  /** Also check the data of runs. */
  readonly deep?: boolean
  /** How long a broken tail must stay as it is to count as one, since a live writer may be in mid-write. */
  readonly patienceMs?: number
  /** Called for each whole batch, once the chain has moved past it. */
  readonly visit?: (batch: Batch, chunk: Chunk) => void
}

const PAUSE_MS = 20

/** Moves `chain` past the chunk's batches. False where it stops at one that its seal does not cover. */
export function acceptChunk(
  chain: Chain,
  chunk: Chunk,
  batches: readonly Batch[],
  visit?: WalkOptions['visit'],
): boolean {
  for (const batch of batches) {
    const tree = sealedTree(chain, batch)
    if (!tree) return false
    acceptBatch(chain, batch, tree, chunk)
    visit?.(batch, chunk)
  }
  return true
}

/** One reading of a log, from where `chain` stands to where the log ended at the start. */
export class Walk {
  readonly checkpoint: Checkpoint
  readonly end: Cursor
  readonly isDeep: boolean
  /** Whether the checkpoint's position is still to come. Below a cached chain, only its signature is checked. */
  private awaitsCheckpoint: boolean
  /** Where the log ended while its broken tail stood still. A recovery may have cut it since the start. */
  private tailEndOffset = 0

  constructor(
    readonly store: Store,
    readonly chain: Chain,
    private readonly options: WalkOptions = {},
  ) {
    // The checkpoint is written after its batch, so reading it first never finds it ahead of the log.
    const note = store.readCheckpoint()
    const checkpoint = note === undefined ? undefined : parseCheckpoint(note)
    if (!checkpoint)
      throw new AntelogError('damaged', `the ledger's checkpoint ${describeBadNote(note)}`, { rule: 1 })
    this.checkpoint = checkpoint
    this.end = store.end()
    this.isDeep = options.deep ?? false
    this.awaitsCheckpoint = (chain.seal?.size ?? 0) <= checkpoint.size
    this.compareCheckpoint()
  }

  /** Takes the next chunk, scanned here or on another thread. */
  accept(chunk: Chunk, batches: readonly Batch[]): boolean {
    return acceptChunk(this.chain, chunk, batches, (batch) => {
      this.compareCheckpoint()
      this.options.visit?.(batch, chunk)
    })
  }

  /** Reads what is left. Returns the broken last batch of an interrupted log, and throws for a damaged one. */
  finish(): Buffer | undefined {
    const { chain, checkpoint } = this
    const rest = this.readToEnd()
    const isShort = chain.cursor.position <= checkpoint.size
    if (rest && (isShort || !this.isOneBatch(rest))) throw diagnose(chain, rest)
    if (isShort) {
      const state = chain.cursor.position === 0 ? 'the log is empty' : 'the log was cut off here'
      throw damageAt(
        chain.cursor.position,
        `${state}, though its checkpoint is the seal at position ${checkpoint.size}`,
      )
    }
    checkLastSeal(chain)
    if (checkpoint.origin !== chain.origin || !isSigned(chain, checkpoint)) {
      throw damageAt(checkpoint.size, 'the checkpoint is not signed by a key of this ledger')
    }
    return rest
  }

  private readToEnd(): Buffer | undefined {
    const { store, chain, end } = this
    let before: Buffer | undefined
    for (let waitedMs = 0; ; waitedMs += PAUSE_MS) {
      for (const chunk of readChunks(store, chain.cursor, end)) {
        if (!this.accept(chunk, scanChunk(chunk, this.isDeep))) break
      }
      const rest = isBefore(chain.cursor, end) ? store.read(chain.cursor, LIMITS.batchBytes) : undefined
      if (!rest?.length) return undefined
      if (chain.cursor.position <= this.checkpoint.size) return rest
      if (!before?.equals(rest)) waitedMs = 0
      else if (waitedMs >= (this.options.patienceMs ?? 0)) return rest
      before = rest
      sleep(PAUSE_MS)
      this.tailEndOffset = store.end().offset
    }
  }

  private isOneBatch(rest: Buffer): boolean {
    const firstSeal = rest.indexOf(SEAL_END)
    // A store that keeps no offsets appends a batch whole or not at all, and so is never interrupted.
    const reachesEnd = this.chain.cursor.offset + rest.length >= this.tailEndOffset
    if (!reachesEnd || (firstSeal >= 0 && firstSeal + SEAL_END.length < rest.length)) return false
    // A torn write loses bytes. It cannot repeat an earlier seal.
    const [batch] = scanChunk({ ...this.chain.cursor, bytes: rest }, false)
    return (batch?.seal?.size ?? Infinity) >= this.chain.cursor.position
  }

  private compareCheckpoint(): void {
    const { seal } = this.chain
    const { size, root, key, sig } = this.checkpoint
    if (!this.awaitsCheckpoint || !seal || seal.size < size) return
    this.awaitsCheckpoint = false
    if (seal.size !== size || seal.root !== root || seal.key !== key || seal.sig !== sig) {
      throw damageAt(
        size,
        'this line is not the seal in the checkpoint: one of the two was changed, or the log was rewritten',
      )
    }
  }
}
