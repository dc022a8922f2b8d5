import { type Ledger, openLedger, type Reading, type Run, readLedger } from '../index.ts'
import { newLedger } from './small-ledgers.ts'

/** Records into a new ledger, beginning with the run `run/r`, and returns the ledger's path. */
export async function recorded(body: (run: Run, ledger: Ledger, path: string) => unknown): Promise<string> {
  const path = newLedger()
  const ledger = await openLedger(path)
  try {
    await body(await ledger.startRun('r'), ledger, path)
  } finally {
    await ledger.close()
  }
  return path
}

/** Opens the ledger anew, so that only the cache on disk carries over. */
export async function ask<Answer>(path: string, query: (reading: Reading) => Answer): Promise<Answer> {
  const reading = await readLedger(path)
  try {
    return await query(reading)
  } finally {
    reading.close()
  }
}
