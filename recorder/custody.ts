// What a ledger's keeper does between experiments.
import { recordAdmission } from '../ledger/admit.ts'
import { ensureKey } from '../ledger/keys.ts'
import { openExistingStore } from '../ledger/stores/open.ts'
import { LedgerWriter } from '../ledger/writer.ts'

interface LedgerOption {
  /** A path or a URL. By default `ANTELOG_LEDGER`, or the nearest `.antelog`. */
  readonly ledger?: string | URL
}

/** This user's public key. The pair is made on first use. */
export function publicKey(): string {
  return ensureKey().publicKey
}

/** Lets another key write to a ledger that this user may write to. False where it could already. */
export function admitKey(key: string, { ledger }: LedgerOption = {}): Promise<boolean> {
  return changing(ledger, (writer) => recordAdmission(writer, key))
}

/** Unlike a recording, none of these makes a ledger where there is none. */
async function changing<Result>(
  ledger: LedgerOption['ledger'],
  change: (writer: LedgerWriter) => Result | Promise<Result>,
): Promise<Result> {
  const writer = LedgerWriter.create(openExistingStore(ledger))
  try {
    return await change(writer)
  } finally {
    writer.close()
  }
}
