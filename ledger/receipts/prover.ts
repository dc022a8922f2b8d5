import { AntelogError, messageOf } from '../../events/errors.ts'
import { type Hash, hashLine } from '../../events/hash.ts'
import { type Event, parseLine } from '../../events/line.ts'
import { type EventName, formatEventName, parseEventName } from '../../events/names.ts'
import type { EventType } from '../../events/types.ts'
import { attestationStream } from '../attestation.ts'
import { checkpointOf } from '../chain.ts'
import type { StoredLine } from '../lines.ts'
import { type Checkpoint, formatCheckpoint, isSigned, keyIdOf, verifierKeyOf } from '../note.ts'
import { base64ToHex, hexToBase64 } from '../primitives.ts'
import {
  checkConsistency,
  checkInclusion,
  proveConsistency,
  proveInclusion,
  type TreeHead,
} from '../proofs.ts'
import type { LedgerReader } from '../reader.ts'
import type { ProvedLine, ReceiptFile } from './file.ts'
import { IndexedLog } from './indexed-log.ts'

/**
 * Makes proofs from a reader's log, with no private key. The first one reads what the index in `cache/` lacks,
 * and later ones a few blocks. Each is checked against its checkpoint, so a wrong index is only built again.
 */
export class Prover {
  private log: IndexedLog
  private syncedPosition = 0
  /** Every receipt file under one checkpoint begins with this. */
  private first: { readonly root: Hash; readonly proved: ProvedLine } | undefined

  constructor(private readonly reader: LedgerReader) {
    this.log = new IndexedLog(reader)
  }

  /** The receipt file of an event, under the last seal or an earlier checkpoint of this log. */
  receipt(name: EventName, checkpoint = checkpointOf(this.reader.chain)): ReceiptFile {
    const { origin, keys } = this.reader.chain
    const { stream, rev } = parseEventName(name) ?? {}
    // The reader has the words for a name that is malformed or absent.
    if (stream === undefined || rev! >= this.reader.head(stream).length) this.reader.event(name)
    const tree = headOf(checkpoint)
    const events = this.checked(() => {
      const asked = this.log.find(stream!, rev!)
      if (asked.position > tree.size) {
        const cause = `${name} is at position ${asked.position}, and that checkpoint covers only the first ${tree.size}`
        throw new AntelogError('not-found', `${cause}. Give a later checkpoint, or none`)
      }
      // A seal cannot lie under itself: the checkpoint is that event.
      const claim = asked.position === tree.size ? [] : [asked, ...this.supportOf(asked)]
      const lines = [...claim, ...this.admissionsOf(claim, checkpoint)].filter(({ position }) => position > 0)
      const prove = ({ position, line }: StoredLine): ProvedLine => ({
        index: position,
        line,
        path: this.pathOf(position, line, tree),
      })
      if (this.first?.root !== tree.root) this.first = { root: tree.root, proved: prove(this.log.line(0)) }
      const distinct = [...new Map(lines.map((stored) => [stored.position, stored])).values()]
      return [
        { ...this.first.proved, path: [...this.first.proved.path] },
        ...distinct.sort((a, b) => a.position - b.position).map(prove),
      ]
    })
    return {
      checkpoint: formatCheckpoint(checkpoint),
      key: verifierKeyOf(origin, keys.get(checkpoint.key)!),
      events,
    }
  }

  /** The RFC 6962 proof, in base64, that the last seal extends `older`. Nothing where it does not. */
  consistency(older: Checkpoint): string[] | undefined {
    const newer = headOf(checkpointOf(this.reader.chain))
    if (older.size > newer.size || older.size === 0) return undefined
    return this.checked(() => {
      const atSize = this.log.line(older.size)
      if (older.size < newer.size) this.pathOf(atSize.position, atSize.line, newer)
      const { type, data } = parseLine(atSize.line)
      if (type !== 'seal' || data.root !== older.root) return undefined
      const proof = proveConsistency(this.log.subtrees, older.size, newer.size)
      if (!checkConsistency(headOf(older), newer, proof)) throw new Error('its proof of consistency fails')
      return proof.map(hexToBase64)
    })
  }

  /** A stream's lines from one rev through another, or as many as first pass `mostBytes`. */
  lines(stream: string, from: number, through: number, mostBytes: number): string[] {
    return this.checked(() => {
      const lines: string[] = []
      for (let rev = from, bytes = 0; rev <= through && bytes <= mostBytes; rev++) {
        lines.push(this.log.find(stream, rev).line)
        bytes += lines.at(-1)!.length
      }
      return lines
    })
  }

  close(): void {
    this.log.close()
  }

  private checked<Proof>(prove: () => Proof): Proof {
    const { store, chain } = this.reader
    // A seal may be handed out only once it is durable, and its writer may not have synced it yet.
    if (this.syncedPosition !== chain.cursor.position) store.sync()
    this.syncedPosition = chain.cursor.position
    for (let isFresh = false; ; isFresh = true) {
      try {
        this.log.catchUp()
        return prove()
      } catch (error) {
        if (error instanceof AntelogError && error.code !== 'damaged') throw error
        if (isFresh) throw new AntelogError('damaged', `no proof can be made: ${messageOf(error)}`)
        this.log.close()
        this.log = new IndexedLog(this.reader, true)
      }
    }
  }

  private pathOf(index: number, line: string, tree: TreeHead): string[] {
    const path = proveInclusion(this.log.subtrees, index, tree.size)
    if (checkInclusion(tree, index, hashLine(line), path)) return path.map(hexToBase64)
    throw new Error(`the lines around position ${index} are not those that were sealed`)
  }

  /** For a receipt: its commit, a seal between the two, and a referee's attestation. */
  private supportOf(asked: StoredLine): StoredLine[] {
    const { type, stream, rev, data } = parseLine(asked.line)
    if (type !== 'receipt') return []
    if (data.of >= rev)
      throw new AntelogError('rule-broken', `${formatEventName(stream, rev)} answers no earlier commit`)
    const commit = this.log.find(stream, data.of)
    const attestation = this.attestationOf(stream, data.of, hashLine(commit.line))
    const seal = this.log.lastBefore('seal', Math.min(asked.position, attestation?.position ?? Infinity))
    // A walk checks only each key's last seal, and this one must stand alone.
    if (seal && !isSigned(this.reader.chain, eventOf<'seal'>(seal).data))
      throw new Error(`the signature of the seal at position ${seal.position} is wrong`)
    const isBetween = (stored?: StoredLine): stored is StoredLine =>
      stored !== undefined && stored.position > commit.position && stored.position < asked.position
    return [commit, ...[seal, attestation].filter(isBetween)]
  }

  /** A run's attestations are in the order of its commits. */
  private attestationOf(run: string, of: number, commit: Hash): StoredLine | undefined {
    const stream = attestationStream(run)
    let [low, high] = [0, (this.reader.chain.streams.get(stream)?.length ?? 0) - 1]
    while (low <= high) {
      const middle = Math.floor((low + high) / 2)
      const stored = this.log.find(stream, middle)
      const { data } = eventOf<'attestation'>(stored)
      if (data.commit === commit) return stored
      if (data.of < of) low = middle + 1
      else high = middle - 1
    }
    return undefined
  }

  /** The `key.added` events that lead from the first key to the signers of the checkpoint and of any seal. */
  private admissionsOf(claim: readonly StoredLine[], checkpoint: Checkpoint): StoredLine[] {
    const { origin, keys } = this.reader.chain
    const [founder] = keys.keys()
    const signers = claim.map(({ line }) => parseLine(line)).flatMap(signerOf)
    const wanted = new Set([checkpoint.key, ...signers].filter((id) => id !== founder))
    if (wanted.size === 0) return []
    const firsts = new Map<string, StoredLine>()
    for (let at = this.log.lastBefore('key.added', checkpoint.size); at;) {
      firsts.set(keyIdOf(origin, eventOf<'key.added'>(at).data.key), at)
      at = this.log.lastBefore('key.added', at.position)
    }
    const admissions: StoredLine[] = []
    for (const id of wanted) {
      const admission = firsts.get(id)
      if (!admission) throw new Error(`the admission of the key ${id} is not found`)
      admissions.push(admission)
      const { by } = eventOf<'key.added'>(admission).data
      if (by !== founder) wanted.add(by)
    }
    return admissions
  }
}

function headOf({ size, root }: Checkpoint): TreeHead {
  return { size, root: base64ToHex(root) }
}

function eventOf<Type extends EventType>({ line }: StoredLine): Event<Type> {
  return parseLine(line) as Event<Type>
}

function signerOf({ type, data }: Event): string[] {
  return type === 'seal' ? [data.key] : type === 'key.added' ? [data.by] : []
}
