// One process of the kill test: a writer that records until it is killed, or a reader that verifies again and again.
import { writeSync } from 'node:fs'
import { setTimeout as pause } from 'node:timers/promises'
import { blob } from '../../events/marks.ts'
import { FileStore } from '../../ledger/stores/files.ts'
import { LedgerWriter } from '../../ledger/writer.ts'
import { OpenLedger } from '../../recorder/ledger.ts'
import { verifyStore } from '../../replayer/verify.ts'

const [role, path, name] = process.argv.slice(2)
// Small segments, so that kills also fall on their rolling.
const openStore = () => new FileStore(path, { segmentBytes: 256 * 1024 })
const say = (line: string) => writeSync(1, `${line}\n`)

if (role === 'writer') {
  const ledger = new OpenLedger(LedgerWriter.create(openStore()))
  const run = await ledger.startRun(name)
  for (let step = 0; ; step++) {
    // A kill can tear only a write of several pages.
    const state = step % 4 === 1 ? 'x'.repeat(40_000) : step % 8 === 2 ? blob(`${name} ${step}`) : null
    await run.act(step, () => say(`${step}`), { state })
    if (step % 16 === 3) await ledger.checkpoint()
    await pause(step)
  }
}

for (;;) {
  const store = openStore()
  if (store.exists()) {
    const { status, fault } = (await verifyStore(store, { workers: 1 })).verification
    say(fault?.message ?? status)
  }
  store.close()
  await pause(50)
}
