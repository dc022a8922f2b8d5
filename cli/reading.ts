import { LedgerReader } from '../ledger/reader.ts'
import { withStore } from '../ledger/stores/open.ts'
import type { CommonOptions } from './options.ts'

/** Opens the ledger for a query, which never changes the log. */
export function withReader<Result>(
  { ledger }: CommonOptions,
  query: (reader: LedgerReader) => Result | Promise<Result>,
): Promise<Result> {
  return withStore(ledger, (store) => query(LedgerReader.open(store)))
}
