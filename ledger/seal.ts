import { randomBytes } from 'node:crypto'
import { AntelogError } from '../events/errors.ts'
import { LEDGER_STREAM } from '../events/names.ts'
import { type Fact, FORMAT } from '../events/types.ts'
import type { Batch, Piece } from './batch.ts'
import { type Chain, emptyChain, encodeRoot } from './chain.ts'
import { type Draft, Drafter } from './draft.ts'
import type { SigningKey } from './keys.ts'
import { findBrokenLink, type StreamEnd } from './links.ts'
import { emptyRange, extendRange, joinRanges, type LeafRange } from './merkle.ts'
import { checkpointText, formatCheckpoint, keyIdOf, originOf } from './note.ts'

/** What goes under one seal. Events of the `ledger` stream come first, and are given their `prev`. */
export interface Content {
  readonly drafts?: readonly Draft[]
  readonly ledgerEvents?: readonly ((prev: string) => Fact)[]
}

export interface SealedBatch {
  readonly bytes: Buffer
  readonly batch: Batch
  /** All lines before the seal. */
  readonly tree: LeafRange
  readonly drafts: readonly Draft[]
}

/** The batch that would come next in `chain`. Changes nothing. */
export function sealBatch(chain: Chain, content: Content, key: SigningKey, keyId: string): SealedBatch {
  const ledger = Drafter.after(chain, LEDGER_STREAM)
  const ledgerDrafts = (content.ledgerEvents ?? []).map((factAfter) =>
    ledger.record(factAfter(ledger.prev)).take(),
  )
  const drafts = [...ledgerDrafts, ...(content.drafts ?? [])]
  const leaves = emptyRange(chain.cursor.position)
  for (const { hashes } of drafts) for (const hash of hashes) extendRange(leaves, hash)
  const tree = joinRanges(chain.tree, leaves)
  const [size, root] = [tree.end, encodeRoot(tree)]
  const seal = { key: keyId, root, sig: key.sign(checkpointText(chain.origin, size, root)), size }
  drafts.push(ledger.record({ type: 'seal', data: seal }).take())
  const batch = { pieces: placeDrafts(chain, drafts), leaves, seal, blobs: [] }
  return { bytes: Buffer.concat(drafts.map(({ bytes }) => bytes)), batch, tree, drafts }
}

/** The first batch of a new ledger, and its checkpoint. */
export function foundLedger(key: SigningKey): { bytes: Buffer; checkpoint: string } {
  const nonce = randomBytes(16).toString('base64')
  const origin = originOf(key.publicKey, nonce)
  const created: Fact = {
    type: 'ledger.created',
    data: { format: FORMAT, key: key.publicKey, nonce, origin },
  }
  const { bytes, batch } = sealBatch(
    { ...emptyChain(), origin },
    { ledgerEvents: [() => created] },
    key,
    keyIdOf(origin, key.publicKey),
  )
  return { bytes, checkpoint: formatCheckpoint({ origin, ...batch.seal! }) }
}

function placeDrafts(chain: Chain, drafts: readonly Draft[]): Piece[] {
  const ends = new Map<string, StreamEnd>()
  let [position, start] = [chain.cursor.position, 0]
  return drafts.map(({ stream, rev, prev, count, hash, type, bytes }) => {
    const piece = { stream, rev, prev, count, hash, type, position, start, end: start + bytes.length }
    if (findBrokenLink(ends.get(stream) ?? chain.streams.get(stream), piece, chain.freezes)) {
      throw new AntelogError(
        'conflict',
        `another writer has added to ${stream}. Nothing of this batch was written`,
      )
    }
    position += count
    start = piece.end
    ends.set(stream, { length: rev + count, hash, position })
    return piece
  })
}
