// What a ledger's keeper does between experiments.

import { AntelogError } from '../events/errors.ts'
import { type Hash, isHash } from '../events/hash.ts'
import { blob } from '../events/marks.ts'
import { redact } from '../events/redact.ts'
import { recordAdmission } from '../ledger/admit.ts'
import type { Bundled } from '../ledger/bundle.ts'
import { readChunks } from '../ledger/chunks.ts'
import { ensureKey } from '../ledger/keys.ts'
import { START } from '../ledger/store.ts'
import { type LedgerOption, openExistingStore, withStore } from '../ledger/stores/open.ts'
import { findWithdrawal } from '../ledger/withdrawal.ts'
import { type LedgerWriter, withWriter } from '../ledger/writer.ts'
import { readStudy, studyIds } from '../projections/study.ts'

/** This user's public key. The pair is made on first use. */
export function publicKey(): string {
  return ensureKey().publicKey
}

/** Lets another key write to a ledger that this user may write to. False where it could already. */
export function admitKey(key: string, { ledger }: LedgerOption = {}): Promise<boolean> {
  return changing(ledger, (writer) => recordAdmission(writer, key))
}

/** Packs the whole ledger into a zip at `output`. It needs no private key. */
export function bundle(output: string, { ledger }: LedgerOption = {}): Promise<Bundled> {
  return withStore(ledger, async (store) => (await import('../ledger/bundle.ts')).writeBundle(store, output))
}

/** Has the RFC 3161 authority at `url` timestamp the present checkpoint, and records its token. */
export function timestamp(
  url: string | URL,
  { ledger }: LedgerOption = {},
): Promise<{ checkpoint: string; time: string; authority: string }> {
  return changing(ledger, async (writer) => {
    const { requestTimestamp } = await import('../ledger/timestamp.ts')
    const checkpoint = writer.checkpoint()
    const { token, ...stamp } = await requestTimestamp(url, checkpoint)
    writer.commit(() => ({
      ledgerEvents: [() => ({ type: 'timestamp', data: { checkpoint, token: blob(token) } })],
    }))
    return { checkpoint, ...stamp }
  })
}

/** Records that a blob is withdrawn, and then deletes its bytes. Called again, it finishes a deletion that was cut short. */
export function withdrawBlob(
  given: string,
  { ledger, reason }: LedgerOption & { readonly reason: string },
): Promise<{ hash: Hash; isNew: boolean }> {
  return changing(ledger, (writer) => {
    const hash = given.trim().toLowerCase()
    if (!isHash(hash)) throw new AntelogError('bad-input', "expected a blob's SHA-256, as 64 hex digits")
    if (typeof reason !== 'string' || reason.trim() === '')
      throw new AntelogError('bad-input', 'a withdrawal needs a reason, which every reader will see')
    const isNew = !findWithdrawal(writer.store, hash)
    if (isNew) {
      checkWithdrawable(writer, hash)
      const data = { hash, reason: redact(reason) }
      writer.commit(() => ({ ledgerEvents: [() => ({ type: 'blob.withdrawn', data })] }))
    }
    // From here on the event cannot pass for a broken tail, or the absent blob for damage.
    writer.checkpoint()
    writer.store.removeBlob(hash)
    return { hash, isNew }
  })
}

/** A blob that the log names may be gone already, deleted by hand. */
function checkWithdrawable(writer: LedgerWriter, hash: Hash): void {
  const mention = `{"$blob":"${hash}"}`
  if (!readChunks(writer.store, START).some(({ bytes }) => bytes.includes(mention)))
    writer.store.readBlob(hash)
  const taker = studyIds(writer).find((id) => readStudy(writer, id).plan.from?.events.hash === hash)
  if (taker)
    throw new AntelogError(
      'refused',
      `that blob is the run that ${taker} starts from. The log holds the same lines, so it cannot be withdrawn`,
    )
}

/** Unlike a recording, none of these makes a ledger where there is none. */
async function changing<Result>(
  ledger: LedgerOption['ledger'],
  change: (writer: LedgerWriter) => Result | Promise<Result>,
): Promise<Result> {
  return withWriter(openExistingStore(ledger), change)
}
