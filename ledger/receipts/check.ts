// Checks a receipt file with no ledger at hand, and with nothing of Node.
import { base64ToHex, hashLine, sha256 } from '#primitives'
import { isBase64 } from '../../events/base64.ts'
import { canonicalize, isCanonical } from '../../events/canonical.ts'
import { checkType } from '../../events/check-type.ts'
import { AntelogError } from '../../events/errors.ts'
import type { Hash } from '../../events/hash.ts'
import type { Event } from '../../events/line.ts'
import type { EventType } from '../../events/types.ts'
import { isAttested } from '../attestation.ts'
import { type Keyring, takeInKey } from '../keyring.ts'
import { type Checkpoint, isSigned, parseCheckpoint, verifierKeyOf } from '../note.ts'
import { checkInclusion, rootBefore, type TreeHead } from '../proofs.ts'
import { malformed, type ProvedLine, parseReceipt } from './file.ts'

/** An event that is proved to be in the ledger. Its data is as stored, with the tags of special values. */
export type ProvedEvent<Type extends EventType = EventType> = Event<Type> & {
  readonly position: number
  readonly name: string
  readonly hash: Hash
}

export interface ProvedAnswer {
  readonly commit: ProvedEvent<'commit' | 'probe'>
  readonly receipt: ProvedEvent<'receipt'>
  /** The position of a signed seal between the two. */
  readonly seal: number | undefined
  /** The key that signed both. Whether to trust it is the reader's choice. */
  readonly referee: string | undefined
}

export interface CheckedReceipt {
  readonly origin: string
  readonly checkpoint: Checkpoint
  readonly events: readonly ProvedEvent[]
  readonly answers: readonly ProvedAnswer[]
}

/** The fields that are read here as base64, with their sizes in bytes. */
const BASE64_FIELDS = new Map<string, Readonly<Record<string, number>>>([
  ['ledger.created', { key: 32, nonce: 16 }],
  ['key.added', { key: 32, sig: 64 }],
  ['seal', { root: 32, sig: 64 }],
  ['attestation', { key: 32, sig: 64 }],
])

/**
 * Checks a receipt file, given as its text or as parsed JSON, and returns what it proves. Throws an error with
 * the code `bad-input` where it is not a receipt file, `damaged` where it is one that does not hold, and
 * `unknown-format` where it holds what only a later version knows.
 */
export function checkReceipt(given: unknown): CheckedReceipt {
  const file = parseReceipt(given)
  const checkpoint = parseCheckpoint(file.checkpoint)
  if (!checkpoint) throw malformed('its checkpoint is not a signed note')
  const tree = { size: checkpoint.size, root: base64ToHex(checkpoint.root) }
  const keyring: Keyring = { origin: '', keys: new Map() }
  const events = file.events.map((proved, at) => {
    if (at === 0 ? proved.index !== 0 : proved.index <= file.events[at - 1]!.index)
      throw refuted("its events must be in the log's order, from position 0")
    return checkEvent(proved, tree, keyring)
  })
  const { origin, keys } = keyring
  if (checkpoint.origin !== origin) throw refuted('its checkpoint is of another ledger than its events')
  if (!isSigned(keyring, checkpoint)) throw refuted('its checkpoint is not signed by a key of this ledger')
  if (file.key !== verifierKeyOf(origin, keys.get(checkpoint.key)!))
    throw refuted('its key is not the one that signed its checkpoint')
  for (const { stream, type } of events) checkType(stream, type)
  const answers = ofType(events, 'receipt').map((receipt) => checkAnswer(receipt, events))
  return { origin, checkpoint, events, answers }
}

function checkEvent({ index, line, path }: ProvedLine, tree: TreeHead, keyring: Keyring): ProvedEvent {
  const fault = (cause: string): AntelogError => refuted(`at position ${index}, ${cause}`, index)
  const [hash, hashes] = [hashLine(line), path.map(base64ToHex)]
  if (!checkInclusion(tree, index, hash, hashes))
    throw fault("the line and its path do not lead to the checkpoint's root: one of the three was changed")
  const event = parseEvent(line)
  if (!event) throw fault('the line is not an event')
  if ((index === 0) !== (event.type === 'ledger.created'))
    throw fault('a log has one ledger.created, at position 0')
  if (event.type === 'ledger.created' && event.data.format !== 1)
    throw new AntelogError('unknown-format', 'this receipt is not of a ledger in format 1. Upgrade Antelog')

  const refusal = (event.type === 'ledger.created' || event.type === 'key.added') && takeInKey(keyring, event)
  if (refusal) throw fault(refusal)
  if (event.type === 'seal') {
    if (event.data.size !== index || base64ToHex(event.data.root) !== rootBefore(index, tree.size, hashes))
      throw fault('the seal does not cover the lines before it')
    if (!isSigned(keyring, event.data)) throw fault('the seal is not signed by a key of this ledger')
  }
  if (event.type === 'attestation' && !isAttested(keyring.origin, event.data))
    throw fault("the attestation's signature is wrong")
  return { ...event, position: index, name: `${event.stream}@${event.rev}`, hash }
}

function checkAnswer(receipt: ProvedEvent<'receipt'>, events: readonly ProvedEvent[]): ProvedAnswer {
  const earlier = events.filter(({ position }) => position < receipt.position)
  const commit = ofType(earlier, 'commit', 'probe').find(
    ({ stream, rev }) => stream === receipt.stream && rev === receipt.data.of && rev < receipt.rev,
  )
  if (!commit) throw refuted(`${receipt.name} answers no earlier commit in this file`, receipt.position)
  if (receipt.rev === commit.rev + 1 && receipt.prev !== commit.hash)
    throw refuted(`${receipt.name} is not linked to its commit`, receipt.position)
  const attestation = ofType(events, 'attestation').find(({ data }) => data.commit === commit.hash)
  if (attestation && attestation.data.answer !== sha256(canonicalize(receipt.data)))
    throw refuted(`${receipt.name} is not the answer that the referee signed`, receipt.position)
  const seal = ofType(earlier, 'seal').find(({ position }) => position > commit.position)
  return { commit, receipt, seal: seal?.position, referee: attestation?.data.key }
}

/** Only a canonical line has one reading: another could hold a field twice. */
function parseEvent(line: string): Event | undefined {
  try {
    const event = JSON.parse(line)
    const { data, rev, stream, type } = event
    const sizes = Object.entries(BASE64_FIELDS.get(type) ?? {})
    const isEvent =
      isCanonical(line) &&
      Object.keys(event).join() === 'data,prev,rev,stream,type' &&
      Number.isSafeInteger(rev) &&
      typeof stream === 'string' &&
      typeof type === 'string' &&
      Object(data) === data &&
      sizes.every(([field, bytes]) => isBase64(data[field], bytes))
    return isEvent ? event : undefined
  } catch {
    return undefined
  }
}

function ofType<Type extends EventType>(
  events: readonly ProvedEvent[],
  ...types: Type[]
): ProvedEvent<Type>[] {
  return events.filter(({ type }) => types.includes(type as Type)) as ProvedEvent<Type>[]
}

function refuted(cause: string, position?: number): AntelogError {
  return new AntelogError('damaged', `the receipt does not hold: ${cause}`, { position })
}
