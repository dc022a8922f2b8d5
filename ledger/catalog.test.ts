import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openLedger } from '../index.ts'
import { recordTrial } from '../testing/studies.ts'
import { loadCatalog } from './catalog.ts'
import { LedgerReader } from './reader.ts'
import { withStore } from './stores/open.ts'

test('the cached chain is the one that the log gives, and a changed cache is dropped', async () => {
  const { ledger: path } = await recordTrial('run.metric({ x: 1 })', 'seeds: [1, 2]')
  const ledger = await openLedger(path)
  const runs = [await ledger.startRun('a\nb'), await ledger.startRun('实验')]
  for (let turn = 0; turn < 4; turn++) await runs[turn % 2].act('x'.repeat(40_000), () => turn)
  await ledger.close()
  await withStore(path, (store) => {
    const { chain } = LedgerReader.open(store, { cached: false })
    expect(chain.streams.get('run/a\nb')!.spans.length).toBeGreaterThan(1)
    expect([...loadCatalog(store).streams]).toEqual([...chain.streams])

    const file = join(path, 'cache/catalog.3')
    const bytes = readFileSync(file)
    bytes[bytes.length - 9] ^= 1
    writeFileSync(file, bytes)
    expect(loadCatalog(store).streams.size).toBe(0)
  })
})
