// How much of a damaged ledger makes an intact one.
import type { Hash } from '../events/hash.ts'
import { parseLine } from '../events/line.ts'
import { formatCheckpoint } from '../ledger/note.ts'
import { scanChunk } from '../ledger/scan.ts'
import { START, type Store } from '../ledger/store.ts'
import { withdrawnIn } from '../ledger/withdrawal.ts'
import { type VerifyOptions, verifyStore } from './verify.ts'

export interface Salvage {
  /** The store to copy from. */
  readonly source: Store
  /** Batches whose seals lie below this position are whole. */
  readonly limit: number
  /** A withdrawn blob that ends the salvage before the fault, since its withdrawal lies behind that. */
  readonly unexcused: Hash | undefined
}

const FIRST_BATCH_BYTES = 64 * 1024

export async function planSalvage(damaged: Store, options: VerifyOptions): Promise<Salvage> {
  const source = withFirstCheckpoint(damaged)
  const [referredAt, withdrawnAt] = [new Map<Hash, number>(), new Map<Hash, number>()]
  const { verification } = await verifyStore(source, options, (_chain, batch, chunk) => {
    for (const { hash } of batch.blobs) referredAt.getOrInsert(hash, batch.seal!.size)
    for (const hash of withdrawnIn(batch, chunk)) withdrawnAt.getOrInsert(hash, batch.seal!.size)
  })
  // Some faults come to light only after their batch has passed.
  let limit = Math.min(verification.events, verification.fault?.place.position ?? Infinity)
  let unexcused: Hash | undefined
  for (const { hash } of verification.withdrawn.toReversed()) {
    const referred = referredAt.get(hash) ?? Infinity
    if (referred < limit && (withdrawnAt.get(hash) ?? Infinity) >= limit)
      [limit, unexcused] = [referred, hash]
  }
  return { source, limit, unexcused }
}

/** The same store as if its checkpoint had never advanced, since the checkpoint may be all that is damaged. */
function withFirstCheckpoint(source: Store): Store {
  const readCheckpoint = (): string | undefined => {
    const bytes = source.read(START, FIRST_BATCH_BYTES)
    const [first] = scanChunk({ ...START, bytes }, false)
    if (!first?.seal || first.fault) return undefined
    const { type, data } = parseLine(bytes.toString('utf8', 0, first.pieces[0]!.end))
    return type === 'ledger.created' ? formatCheckpoint({ origin: data.origin, ...first.seal }) : undefined
  }
  return Object.assign(Object.create(source), { readCheckpoint })
}
