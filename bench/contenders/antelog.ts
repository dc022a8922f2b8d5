import { openLedger, type Run, readLedger } from 'antelog'
import { type Contender, EVENTS_PER_SHORT_RUN, together } from '../workloads.ts'

async function inOneRun(
  folder: string,
  work: (run: Run) => Promise<void> | void,
  name = 'bench',
): Promise<void> {
  const ledger = await openLedger(folder)
  const run = await ledger.startRun(name)
  await work(run)
  await run.finish()
  await ledger.close()
}

export const contender: Contender = {
  record: ({ folder, count, valuesOf }) =>
    inOneRun(folder, (run) => {
      for (let step = 0; step < count; step++) run.metric(valuesOf(step), { step })
    }),

  act: ({ folder, count, valuesOf }) =>
    inOneRun(folder, async (run) => {
      for (let step = 0; step < count; step++) await run.act(valuesOf(step), () => step)
    }),

  actTogether: ({ folder, count, valuesOf }) =>
    inOneRun(folder, (run) => together(count, (step) => run.act(valuesOf(step), () => step))),

  evolve({ folder, count, valuesOf }) {
    const search = (run: Run): void => {
      for (let step = 0, parents: string[] = []; step < count; step++) {
        parents = [run.candidate(valuesOf(step), { parents })]
        run.promote(parents[0]!)
      }
    }
    return inOneRun(folder, search, 'search')
  },

  open: ({ folder }) => inOneRun(folder, () => {}, 'opened'),

  // Every kind of projection: the tally behind results and budgets, the lineage, and a metric's series.
  async fold({ folder }) {
    const reading = await readLedger(folder)
    reading.run('bench')
    reading.rollbacks('bench')
    reading.series('bench', 'loss', { buckets: 1000 })
    reading.close()
  },

  async shortRuns({ folder, count, valuesOf }) {
    const ledger = await openLedger(folder)
    await together(count, async (index) => {
      const run = await ledger.startRun(`trial-${index}`)
      for (let step = 0; step < EVENTS_PER_SHORT_RUN; step++) run.metric(valuesOf(step), { step })
      await run.finish()
    })
    await ledger.close()
  },
}
