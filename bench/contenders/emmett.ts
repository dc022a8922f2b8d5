import { join } from 'node:path'
import { getSQLiteEventStore } from '@event-driven-io/emmett-sqlite'
import { addTo, batchesOf, type Contender, type Values } from '../workloads.ts'

const storeIn = (folder: string): ReturnType<typeof getSQLiteEventStore> =>
  getSQLiteEventStore({ fileName: join(folder, 'events.db') })

/** An event store on SQLite, with no hashes. */
export const contender: Contender = {
  async record({ folder, count, valuesOf }) {
    const store = storeIn(folder)
    for (const steps of batchesOf(count)) {
      await store.appendToStream(
        'bench',
        steps.map((step) => ({ type: 'metric', data: { step, values: valuesOf(step) } })),
      )
    }
  },

  async act({ folder, count, valuesOf }) {
    const store = storeIn(folder)
    for (let step = 0; step < count; step++) {
      await store.appendToStream('bench', [
        { type: 'receipt', data: { consequence: step - 1 } },
        { type: 'commit', data: { action: valuesOf(step) } },
      ])
    }
  },

  async fold({ folder }) {
    await storeIn(folder).aggregateStream('bench', {
      initialState: () => new Map(),
      evolve(totals, { data }) {
        addTo(totals, data.values as Values)
        return totals
      },
    })
  },
}
