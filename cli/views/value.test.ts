import { expect, test } from 'vitest'
import { blob, digest, openLedger, shaped } from '../../index.ts'
import { antelog } from '../../testing/command.ts'
import { scratch } from '../../testing/scratch.ts'

test('diff and lineage name blobs, digests and arrays as the explorer does', async () => {
  const path = scratch()
  const ledger = await openLedger(path)
  for (const name of ['a', 'b']) {
    const run = await ledger.startRun(name)
    const evidence = { notes: blob(name), sum: digest(name), weights: shaped(new Float32Array(6), [2, 3]) }
    run.output('all', evidence)
    run.output(name, blob(name))
    run.promote(run.candidate(1, { parents: [run.candidate(0)] }), { evidence })
    await run.finish()
  }
  await ledger.close()
  for (const command of [
    ['diff', 'a', 'b'],
    ['lineage', 'a'],
  ]) {
    const { stdout } = await antelog([...command, '--ledger', path])
    expect(stdout).toMatch(/\{notes: blob \w{12}…, sum: digest \w{12}…, weights: float32\[2 × 3\]\}/)
    expect(stdout).not.toMatch(/Symbol|Function/)
  }
})
