import Hypercore from 'hypercore'
import { batchesOf, type Contender } from '../workloads.ts'

async function withCore(folder: string, work: (core: Hypercore) => Promise<void>): Promise<void> {
  const core = new Hypercore(folder, { valueEncoding: 'json' })
  await core.ready()
  await work(core)
  await core.close()
}

/** A signed Merkle log. It never syncs. */
export const contender: Contender = {
  record: ({ folder, count, valuesOf }) =>
    withCore(folder, async (core) => {
      for (const steps of batchesOf(count))
        await core.append(steps.map((step) => ({ type: 'metric', step, values: valuesOf(step) })))
    }),

  act: ({ folder, count, valuesOf }) =>
    withCore(folder, async (core) => {
      for (let step = 0; step < count; step++) {
        await core.append([
          { type: 'receipt', consequence: step - 1 },
          { type: 'commit', action: valuesOf(step) },
        ])
      }
    }),

  // It checks a log by replicating it, which verifies each block's proof.
  verify: ({ folder, count }) =>
    withCore(folder, async (core) => {
      const copy = new Hypercore(`${folder}-copy`, core.key)
      const [ours, theirs] = [core.replicate(true), copy.replicate(false)]
      ours.pipe(theirs).pipe(ours)
      await copy.download({ start: 0, end: count }).done()
      await copy.purge()
    }),
}
