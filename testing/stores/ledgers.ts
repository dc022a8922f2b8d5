import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { NO_HASH, sha256 } from '../../events/hash.ts'
import type { Fact } from '../../events/types.ts'
import { readChunks } from '../../ledger/chunks.ts'
import { Drafter } from '../../ledger/draft.ts'
import { START, type Store } from '../../ledger/store.ts'
import { openStore } from '../../ledger/stores/open.ts'
import { LedgerWriter } from '../../ledger/writer.ts'

/** A store that is closed after the test. */
export function storeAt(location: string): Store {
  const store = openStore(location)
  onTestFinished(() => store.close())
  return store
}

export function writerAt(location: string): LedgerWriter {
  const writer = LedgerWriter.create(storeAt(location))
  onTestFinished(() => writer.close())
  return writer
}

/** Writes one batch: a new run with a metric for each of `values`. */
export function writeRun(writer: LedgerWriter, name: string, ...values: Record<string, unknown>[]): void {
  const drafter = new Drafter(`run/${name}`, 0, NO_HASH).record({ type: 'run.started', data: {} })
  for (const each of values) drafter.record({ type: 'metric', data: { values: each } } as Fact)
  writer.send([drafter.take()])
}

export function logOf(location: string): Buffer {
  return Buffer.concat([...readChunks(storeAt(location), START)].map(({ bytes }) => bytes))
}

export function eventsOf(location: string): { stream: string; type: string; data: any }[] {
  return logOf(location)
    .toString()
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
}

/** The hash of each file of a ledger's folder, but for its cache. */
export function filesOf(ledger: string): Record<string, string> {
  const names = readdirSync(ledger, { recursive: true, encoding: 'utf8' })
  const files = names.filter((name) => !name.startsWith('cache') && statSync(join(ledger, name)).isFile())
  return Object.fromEntries(files.map((name) => [name, sha256(readFileSync(join(ledger, name)))]))
}
