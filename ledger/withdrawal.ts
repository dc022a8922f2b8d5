import type { Hash } from '../events/hash.ts'
import { formatEnding } from '../events/line.ts'
import { LEDGER_STREAM } from '../events/names.ts'
import type { Batch } from './batch.ts'
import { type Chunk, readChunks, textOfPiece } from './chunks.ts'
import { type Cursor, START, type Store } from './store.ts'

export interface Withdrawal {
  readonly hash: Hash
  readonly reason: string
  /** The byte of the log at which its event starts. */
  readonly offset: number
}

const ENDING = formatEnding(LEDGER_STREAM, 'blob.withdrawn')
const known = new WeakMap<Store, ReadonlyMap<Hash, Withdrawal>>()

/** Why a blob is absent, if the log says. The log is searched only when one is found absent, which is rare. */
export function findWithdrawal(store: Store, hash: Hash): Withdrawal | undefined {
  if (!known.get(store)?.has(hash)) known.set(store, readWithdrawals(store))
  return known.get(store)!.get(hash)
}

/** The first withdrawal of each blob, up to `end`. It checks no seal: whoever relies on one does that. */
export function readWithdrawals(store: Store, end?: Cursor): Map<Hash, Withdrawal> {
  const withdrawals = new Map<Hash, Withdrawal>()
  for (const { bytes, offset } of readChunks(store, START, end)) {
    for (let at = bytes.indexOf(ENDING); at >= 0; at = bytes.indexOf(ENDING, at + 1)) {
      const start = bytes.lastIndexOf('\n', at) + 1
      const { hash, reason } = dataOf(bytes.toString('utf8', start, at + ENDING.length))
      if (hash && !withdrawals.has(hash) && offset + start < (end?.offset ?? Infinity))
        withdrawals.set(hash, { hash, reason: `${reason}`, offset: offset + start })
    }
  }
  return withdrawals
}

/** The blobs that a checked batch withdraws. */
export function withdrawnIn({ pieces }: Batch, chunk: Chunk): Hash[] {
  return pieces
    .filter(({ type }) => type === 'blob.withdrawn')
    .map((piece) => dataOf(textOfPiece(chunk, piece)).hash!)
}

function dataOf(line: string): Partial<Withdrawal> {
  try {
    return JSON.parse(line).data ?? {}
  } catch {
    return {}
  }
}
