import { AntelogError, type ErrorReport } from '../events/errors.ts'
import type { Hash } from '../events/hash.ts'
import { Copier } from '../ledger/copier.ts'
import type { Cursor, Store } from '../ledger/store.ts'
import { type LedgerOption, openStore, withStore } from '../ledger/stores/open.ts'
import type { WorkOptions } from '../ledger/threads.ts'
import { planSalvage } from './salvage.ts'
import { verifyStore } from './verify.ts'

export interface CopyOptions extends LedgerOption, WorkOptions {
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
  /** A withdrawn blob that ended a salvage before the fault, since its withdrawal lies behind that. */
  readonly unexcused: Hash | undefined
}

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
  const checking = { workers, onProgress }
  const known = salvage ? (await verifyStore(source, checking)).verification.fault : undefined
  const {
    source: readable = source,
    limit = Infinity,
    unexcused,
  } = known ? await planSalvage(source, checking) : {}

  const copier = new Copier(source, target)
  const { verification, reader } = await verifyStore(
    readable,
    { workers, onProgress: (progress) => onProgress?.({ ...progress, task: 'copying' }) },
    (chain, batch, chunk) => batch.seal!.size < limit && copier.add(chain, batch, chunk),
  )
  const fault = known ?? verification.fault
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
  return {
    from: source.name,
    to: target.name,
    origin,
    events: cursor.position,
    written,
    fault,
    leftBehind,
    unexcused,
  }
}

function restOf(source: Store, { position, offset }: Cursor): Copy['leftBehind'] {
  const end = source.end()
  if (end.position <= position || end.offset <= offset) return undefined
  return Number.isFinite(end.position) ? { events: end.position - position } : { bytes: end.offset - offset }
}
