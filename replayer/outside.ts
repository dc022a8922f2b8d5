// Holds a verified ledger against what its reader brought from outside.
import { messageOf, reportError } from '../events/errors.ts'
import { readBlob } from '../ledger/blobs.ts'
import { findCheckpoint } from '../ledger/handed.ts'
import { type Checkpoint, parseCheckpoint } from '../ledger/note.ts'
import type { LedgerReader, StoredEvent } from '../ledger/reader.ts'
import type { Certificate } from '../ledger/timestamp.ts'
import { anchorAt, findContradiction, type Outside, type TrustOptions } from './anchors.ts'

export interface Trust {
  readonly checkpoints: readonly Checkpoint[]
  readonly referee: string | undefined
  readonly certificates: Certificate[]
}

/** Called before the ledger is read, so that a bad file is refused at once. */
export async function parseTrust({
  checkpoints = [],
  referee,
  timestampCertificates = [],
}: TrustOptions): Promise<Trust> {
  const certificates =
    timestampCertificates.length === 0
      ? []
      : timestampCertificates.flatMap((await import('../ledger/timestamp.ts')).parseCertificates)
  return { checkpoints: checkpoints.map((text) => findCheckpoint(text)), referee, certificates }
}

/** `referees` are the keys that the ledger's plans name. */
export async function checkOutside(
  reader: LedgerReader,
  trust: Trust,
  referees: readonly (string | undefined)[],
  timestamps: readonly StoredEvent<'timestamp'>[],
): Promise<Outside> {
  const outside: Outside = { contradictions: [], anchors: [], uncheckedTimestamps: timestamps.length }
  for (const checkpoint of trust.checkpoints) {
    const contradiction = findContradiction(reader, checkpoint)
    if (contradiction) outside.contradictions.push(contradiction)
    else outside.anchors.push(anchorAt(reader.chain, checkpoint.size))
  }
  if (trust.referee !== undefined && !referees.includes(trust.referee))
    outside.contradictions.push({
      kind: 'referee',
      message: `no study of this ledger names the referee ${trust.referee}`,
    })
  if (trust.certificates.length === 0) return outside

  for (const event of timestamps) await addTimestamp(outside, reader, event, trust.certificates)
  if (outside.uncheckedTimestamps === timestamps.length) {
    const message = `your certificate vouches for no timestamp of this ledger, which holds ${timestamps.length}`
    outside.contradictions.push({ kind: 'timestamp', message })
  }
  return outside
}

async function addTimestamp(
  outside: Outside,
  reader: LedgerReader,
  { data, position }: StoredEvent<'timestamp'>,
  certificates: Certificate[],
): Promise<void> {
  const { checkTimestamp } = await import('../ledger/timestamp.ts')
  try {
    const checkpoint = parseCheckpoint(data.checkpoint)
    if (!checkpoint) throw new Error('its checkpoint is not a signed note')
    const contradiction = findContradiction(reader, checkpoint)
    if (contradiction) throw new Error(contradiction.message)
    const timestamp = await checkTimestamp(
      readBlob(reader.store, data.token.hash!),
      data.checkpoint,
      certificates,
    )
    if (!timestamp) return
    outside.anchors.push({ ...anchorAt(reader.chain, checkpoint.size), timestamp })
  } catch (error) {
    if (reportError(error, 'damaged').code === 'withdrawn') return
    const message = `the timestamp at position ${position} does not hold: ${messageOf(error)}`
    outside.contradictions.push({ kind: 'timestamp', message })
  }
  outside.uncheckedTimestamps--
}
