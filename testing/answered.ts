import { cpSync } from 'node:fs'
import { openLedger } from '../index.ts'
import { newLedger } from './small-ledgers.ts'

/** Adds a run of sealed actions to a ledger, by default a new one. Returns its checkpoint afterwards. */
export async function recordAnswers(ledger = newLedger(), name = 'tuning', actions = 3) {
  const open = await openLedger(ledger)
  const run = await open.startRun(name)
  for (let step = 0; step < actions; step++) await run.act({ probe: step }, () => `answer ${step} é`)
  await run.finish()
  const checkpoint = await open.checkpoint()
  await open.close()
  return { ledger, checkpoint }
}

export function copyOf(ledger: string): string {
  const copy = newLedger()
  cpSync(ledger, copy, { recursive: true })
  return copy
}

/** What a report says under one kind of evidence. */
export function says(statements: readonly { evidence: string; says: string }[], evidence: string): string[] {
  return statements.filter((one) => one.evidence === evidence).map((one) => one.says)
}
