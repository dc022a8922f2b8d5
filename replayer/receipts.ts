// Receipt files as the library and the command offer them.

import { AntelogError } from '../events/errors.ts'
import { type EventName, parseEventName } from '../events/names.ts'
import { checkpointOf } from '../ledger/chain.ts'
import { findCheckpoint } from '../ledger/handed.ts'
import { type Checkpoint, formatCheckpoint, isSigned } from '../ledger/note.ts'
import { LedgerReader } from '../ledger/reader.ts'
import { type CheckedReceipt, checkReceipt } from '../ledger/receipts/check.ts'
import { describeReceipt, type ReceiptStory } from '../ledger/receipts/describe.ts'
import type { ReceiptFile } from '../ledger/receipts/file.ts'
import { Prover } from '../ledger/receipts/prover.ts'
import { openExistingStore } from '../ledger/stores/open.ts'
import { findTarget } from '../projections/find.ts'

export interface Receipts extends Disposable {
  /**
   * The receipt file of an event, under the last seal that has been read. With `checkpoint`, the text of one
   * that was handed out earlier, it is under that.
   */
  make(event: EventName, options?: { readonly checkpoint?: string }): ReceiptFile
  /** The RFC 6962 proof, in base64, that `checkpoint` extends the `earlier` one. */
  extension(earlier: string): {
    readonly oldSize: number
    readonly proof: string[]
    readonly checkpoint: string
  }
  close(): void
}

/** Opens a ledger to make receipt files. It needs no private key, and never changes the log. */
export async function openReceipts(ledger?: string | URL): Promise<Receipts> {
  const store = openExistingStore(ledger)
  try {
    return receiptsOf(LedgerReader.open(store))
  } catch (error) {
    store.close()
    throw error
  }
}

/** Checks a receipt file, and says what it shows to a reader who trusts this referee and kept these checkpoints. */
export function verifyReceipt(
  receipt: unknown,
  { referee, checkpoints = [] }: { readonly referee?: string; readonly checkpoints?: readonly string[] } = {},
): CheckedReceipt & ReceiptStory {
  const checked = checkReceipt(receipt)
  if (referee !== undefined && !checked.answers.some((answer) => answer.referee === referee))
    throw new AntelogError('damaged', `the receipt holds no answer that the referee ${referee} signed`)
  for (const kept of checkpoints) checkSame(findCheckpoint(kept), checked.checkpoint)
  return { ...checked, ...describeReceipt(checked, { referee, isAnchored: checkpoints.length > 0 }) }
}

function receiptsOf(reader: LedgerReader): Receipts {
  const prover = new Prover(reader)
  const extension: Receipts['extension'] = (earlier) => {
    const older = findCheckpoint(earlier)
    reader.refresh()
    const proof =
      older.origin === reader.chain.origin && isSigned(reader.chain, older) && prover.consistency(older)
    if (proof) return { oldSize: older.size, proof, checkpoint: formatCheckpoint(checkpointOf(reader.chain)) }
    throw new AntelogError(
      'refused',
      'this ledger does not extend that checkpoint. "antelog verify --checkpoint" says why',
    )
  }
  const close = (): void => {
    prover.close()
    reader.store.close()
  }
  return {
    extension,
    make(event, { checkpoint } = {}) {
      const { stream = '', rev = 0 } = parseEventName(event) ?? {}
      if (rev >= (reader.chain.streams.get(stream)?.length ?? 0)) reader.refresh()
      if (checkpoint !== undefined) extension(checkpoint)
      const target = findTarget(reader, event)
      if (target.kind !== 'event')
        throw new AntelogError('bad-input', `${event} is not one event. Add its rev, as in ${event}@0`)
      return prover.receipt(target.name, checkpoint === undefined ? undefined : findCheckpoint(checkpoint))
    },
    close,
    [Symbol.dispose]: close,
  }
}

function checkSame(kept: Checkpoint, own: Checkpoint): void {
  if (kept.origin !== own.origin)
    throw new AntelogError(
      'damaged',
      `the receipt is of ${own.origin}, and your checkpoint is of another ledger, ${kept.origin}`,
    )
  if (kept.size !== own.size) {
    const cause = `the receipt is under the checkpoint of size ${own.size}, and yours has size ${kept.size}`
    throw new AntelogError('bad-input', `${cause}. Ask for one made with "antelog receipt --checkpoint"`)
  }
  if (formatCheckpoint(kept) !== formatCheckpoint(own))
    throw new AntelogError(
      'damaged',
      `the receipt's checkpoint of size ${own.size} is not yours: the log was forked, or yours was changed`,
    )
}
