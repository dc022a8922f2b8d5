import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { openLedger, type Run } from '../index.ts'
import { scratch } from './scratch.ts'

export const newLedger = (): string => join(scratch(), '.antelog')

/** Records one exploratory run, and returns the ledger's path. */
export async function recordRun(
  name: string,
  work: (run: Run) => unknown,
  path = newLedger(),
): Promise<string> {
  const ledger = await openLedger(path)
  const run = await ledger.startRun(name)
  await work(run)
  await run.finish()
  await ledger.close()
  return path
}

export function logFile(ledger: string): string {
  return join(ledger, 'log', readdirSync(join(ledger, 'log'))[0]!)
}

export function tamper(ledger: string, from: string, to: string): void {
  writeFileSync(logFile(ledger), readFileSync(logFile(ledger), 'utf8').replace(from, to))
}
