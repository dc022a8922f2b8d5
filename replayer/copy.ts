import { AntelogError, type ErrorReport } from '../events/errors.ts'
import { parseLine } from '../events/line.ts'
import { Copier } from '../ledger/copier.ts'
import { formatCheckpoint } from '../ledger/note.ts'
import { scanChunk } from '../ledger/scan.ts'
import { type Cursor, START, type Store } from '../ledger/store.ts'
import { openStore, withStore } from '../ledger/stores/open.ts'
import type { LedgerOption } from './checks.ts'
import { type VerifyOptions, verifyStore } from './verify.ts'

export interface CopyOptions extends LedgerOption, Pick<VerifyOptions, 'workers' | 'onProgress'> {
  /** Where the ledger is damaged, copy every whole batch before the fault. */
  readonly salvage?: boolean
}

export interface Copy {
  /** Both without their logins. */
  readonly from: string
  readonly to: string
  readonly origin: string
  /** The events that both ledgers now hold, seals too. */
  readonly events: number
  /** Of those, the ones that the target lacked. */
  readonly written: number
  /** What a salvage met in the source. */
  readonly fault: ErrorReport | undefined
  /** What the source holds past `events`, in the measure that its store keeps: a broken tail, or all from a fault on. */
  readonly leftBehind: { readonly bytes: number } | { readonly events: number } | undefined
}

const FIRST_BATCH_BYTES = 64 * 1024

/** Copies a ledger to a path or a URL, or goes on with an earlier copy. It verifies as it goes, and needs no key. */
export function copy(destination: string | URL, options: CopyOptions = {}): Promise<Copy> {
  return withStore(options.ledger, async (source) => {
    if (`${destination}`.trim() === '')
      throw new AntelogError('bad-input', 'name the path or the URL to copy to')
    const target = openStore(destination)
    try {
      if (target.name === source.name)
        throw new AntelogError('bad-input', `${source.name} cannot be copied onto itself. Name another place`)
      // A target that cannot be reached is told of before a long check.
      target.exists()
      return await copyStore(source, target, options)
    } finally {
      target.close()
    }
  })
}

async function copyStore(
  source: Store,
  target: Store,
  { salvage, workers, onProgress }: CopyOptions,
): Promise<Copy> {
  const known = salvage ? (await verifyStore(source, { workers, onProgress })).verification : undefined
  // Some faults come to light only after their batch has passed.
  const position = known?.fault?.place.position ?? Number.POSITIVE_INFINITY
  const limit = known && position < known.events ? position : Number.POSITIVE_INFINITY

  const copier = new Copier(source, target)
  const { verification, reader } = await verifyStore(
    known?.fault ? withFirstCheckpoint(source) : source,
    { workers, onProgress: (progress) => onProgress?.({ ...progress, task: 'copying' }) },
    (chain, batch, chunk) => batch.seal!.size < limit && copier.add(chain, batch, chunk),
  )
  const fault = known?.fault ?? verification.fault
  if (salvage || !fault) copier.finish(reader.chain)
  const { cursor, written } = copier
  if (fault && (!salvage || cursor.position === 0)) {
    const part =
      cursor.position > 0 ? `. ${target.name} holds only positions 0 to ${cursor.position - 1}` : ''
    throw new AntelogError(
      fault.code,
      `${fault.message}${salvage ? '. No batch is whole' : part}`,
      fault.place,
    )
  }
  const { origin, tailBytes } = verification
  const leftBehind = fault ? restOf(source, cursor) : tailBytes > 0 ? { bytes: tailBytes } : undefined
  return { from: source.name, to: target.name, origin, events: cursor.position, written, fault, leftBehind }
}

function restOf(source: Store, { position, offset }: Cursor): Copy['leftBehind'] {
  const end = source.end()
  if (end.position <= position || end.offset <= offset) return undefined
  return Number.isFinite(end.position) ? { events: end.position - position } : { bytes: end.offset - offset }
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
