import type { Hash } from '../events/hash.ts'
import { type Event, parseLine } from '../events/line.ts'
import { LEDGER_STREAM, studyIdOf } from '../events/names.ts'
import type { EventType, Status } from '../events/types.ts'
import type { Batch, Piece } from './batch.ts'
import type { Chunk } from './chunks.ts'
import { textOfPiece } from './chunks.ts'
import { damageAt, errorOfFault } from './damage.ts'
import { takeInKey } from './keyring.ts'
import { findBrokenLink, type StreamEnd } from './links.ts'
import { emptyRange, extendRange, joinRanges, type LeafRange, rootOf } from './merkle.ts'
import { type Checkpoint, isSigned, type Seal } from './note.ts'
import { type Cursor, START } from './store.ts'

/** A stretch of the log that holds some events of a stream, from `rev` on, perhaps among others' events. */
export type Span = [rev: number, position: number, offset: number, endOffset: number]

export interface StreamHead extends StreamEnd {
  length: number
  hash: Hash
  position: number
  /** Of its last event. */
  type: EventType
  /** Of a finished run, so that a listing need not read each run's end. */
  status: Status | undefined
  /** The id of the study that planned it. */
  readonly study?: string
  readonly spans: Span[]
}

/** What is known of a log after reading its whole batches in order. */
export interface Chain {
  origin: string
  cursor: Cursor
  tree: LeafRange
  /** The last seal, with the offset of its line. */
  seal: (Seal & { readonly offset: number }) | undefined
  /** The size of the last seal whose signature has been checked. */
  checkedSize: number
  clockMs: number
  /** Admitted public keys by id. */
  readonly keys: Map<string, string>
  /** Study ids by the hash of their `study.frozen`, in the order of freezing. */
  readonly freezes: Map<Hash, string>
  /** In the order of their first events. */
  readonly streams: Map<string, StreamHead>
}

// Spans are merged across small gaps, so that their number is bounded by the log's size and not by its events.
const LARGEST_GAP_BYTES = 32 * 1024
const LARGEST_SPAN_BYTES = 1024 * 1024

const STATUS_KEY = Buffer.from('"status":"')
const STATUSES = ['completed', 'exhausted', 'failed'] as const

export function emptyChain(): Chain {
  const maps = { keys: new Map(), freezes: new Map(), streams: new Map() }
  return {
    origin: '',
    cursor: START,
    tree: emptyRange(),
    seal: undefined,
    checkedSize: -1,
    clockMs: 0,
    ...maps,
  }
}

export function encodeRoot(tree: LeafRange): string {
  return Buffer.from(rootOf(tree), 'hex').toString('base64')
}

/** The tree of all lines before the batch's seal, if that is what the seal covers. Changes nothing. */
export function sealedTree(chain: Chain, { seal, leaves }: Batch): LeafRange | undefined {
  const tree = joinRanges(chain.tree, leaves)
  return seal?.size === tree.end && seal.root === encodeRoot(tree) ? tree : undefined
}

/** Moves the chain past a batch whose seal covers `tree`. Any fault in it was sealed, and so is damage. */
export function acceptBatch(chain: Chain, batch: Batch, tree: LeafRange, chunk: Chunk): void {
  for (const piece of batch.pieces) acceptPiece(chain, piece, chunk)
  if (batch.fault) throw errorOfFault(batch.fault)
  const last = batch.pieces.at(-1)!
  const seal = batch.seal!
  if (!chain.keys.has(seal.key) || (!chain.seal && seal.key !== chain.keys.keys().next().value)) {
    throw damageAt(seal.size, `the key ${seal.key} of this seal has not been admitted`)
  }
  // A key's last seal vouches for its earlier ones, but not for another key's.
  if (seal.key !== chain.seal?.key) checkLastSeal(chain)
  extendRange(tree, last.hash)
  chain.tree = tree
  chain.seal = {
    key: seal.key,
    root: seal.root,
    sig: seal.sig,
    size: seal.size,
    offset: chunk.offset + last.start,
  }
  chain.cursor = { position: tree.end, offset: chunk.offset + last.end }
}

export function checkLastSeal(chain: Chain): void {
  const { seal } = chain
  if (!seal || seal.size === chain.checkedSize) return
  if (!isSigned(chain, seal)) throw damageAt(seal.size, "the seal's signature is wrong")
  chain.checkedSize = seal.size
}

export function checkpointOf({ origin, seal }: Chain): Checkpoint {
  const { key, root, sig, size } = seal!
  return { origin, size, root, key, sig }
}

function acceptPiece(chain: Chain, piece: Piece, chunk: Chunk): void {
  const { stream, position, type } = piece
  const head = chain.streams.get(stream)
  const broken = findBrokenLink(head, piece, chain.freezes)
  if (broken) throw damageAt(position, broken.cause, broken.rule)
  if ((position === 0) !== (type === 'ledger.created'))
    throw damageAt(position, 'a log has one ledger.created, at position 0')
  if (stream.startsWith('study/') && (piece.rev === 0) !== (type === 'study.frozen')) {
    throw damageAt(position, 'a study has one study.frozen, at rev 0', 3)
  }
  if (type === 'study.frozen') chain.freezes.set(piece.hash, studyIdOf(stream))
  if (stream === LEDGER_STREAM && type !== 'seal') {
    acceptLedgerEvent(chain, parseLine(textOfPiece(chunk, piece)), position)
  }

  const offset = chunk.offset + piece.start
  const endOffset = chunk.offset + piece.end
  const length = piece.rev + piece.count
  const last = position + piece.count - 1
  const status = type === 'run.finished' ? statusBefore(chunk.bytes, piece.end) : undefined
  if (!head) {
    const spans: Span[] = [[0, position, offset, endOffset]]
    chain.streams.set(stream, {
      length,
      hash: piece.hash,
      position: last,
      type,
      status,
      study: chain.freezes.get(piece.prev),
      spans,
    })
    return
  }
  head.length = length
  head.hash = piece.hash
  head.position = last
  head.type = type
  head.status = status
  const span = head.spans.at(-1)!
  if (offset - span[3] <= LARGEST_GAP_BYTES && endOffset - span[2] <= LARGEST_SPAN_BYTES) span[3] = endOffset
  else head.spans.push([piece.rev, position, offset, endOffset])
}

function statusBefore(bytes: Buffer, end: number): Status | undefined {
  const initial = bytes[bytes.lastIndexOf(STATUS_KEY, end - 1) + STATUS_KEY.length]
  return STATUSES.find((status) => status.charCodeAt(0) === initial)
}

function acceptLedgerEvent(chain: Chain, event: Event, position: number): void {
  if (event.type === 'clock') chain.clockMs = Date.parse(event.data.time) || 0
  const refusal = (event.type === 'ledger.created' || event.type === 'key.added') && takeInKey(chain, event)
  if (refusal) throw damageAt(position, refusal)
}
