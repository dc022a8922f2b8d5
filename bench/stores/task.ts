// Does one task of one contender in a process of its own, and prints how long it took, connecting included.
import assert from 'node:assert'
import { WORKLOADS } from '../workloads.ts'

export interface Order {
  readonly name: 'Antelog' | 'Emmett'
  readonly task: 'write' | 'fold'
  readonly url: string
  /** A ledger's name, or a stream's. */
  readonly place: string
  readonly count: number
  /** Each batch is durable before the next is begun. */
  readonly batch: number
}

interface Contender {
  write(): Promise<void>
  /** Gives how many events it met, and the sum of their steps. */
  fold(): Promise<[number, number]>
}

const { name, task, url, place, count, batch }: Order = JSON.parse(process.argv[2]!)
const valuesOf = WORKLOADS.main

async function antelog(): Promise<Contender> {
  const { openLedger, readLedger } = await import('antelog')
  const location = new URL(url)
  location.searchParams.set('ledger', place)
  return {
    async write() {
      const ledger = await openLedger(location)
      const run = await ledger.startRun('bench')
      for (let step = 0; step < count; step++) {
        run.metric(valuesOf(step), { step })
        if ((step + 1) % batch === 0) await run.flush()
      }
      await ledger.close()
    },
    async fold() {
      const reading = await readLedger(location)
      let [seen, sum] = [0, 0]
      for (const { data } of reading.events({ streams: 'run/bench', types: ['metric'] })) {
        seen++
        sum += data.step!
      }
      reading.close()
      return [seen, sum]
    },
  }
}

async function emmett(): Promise<Contender> {
  const { getPostgreSQLEventStore } = await import('@event-driven-io/emmett-postgresql')
  return {
    async write() {
      const store = getPostgreSQLEventStore(url)
      for (let first = 0; first < count; first += batch) {
        const events = Array.from({ length: Math.min(batch, count - first) }, (_, index) => ({
          type: 'metric',
          data: { step: first + index, values: valuesOf(first + index) },
        }))
        await store.appendToStream(place, events, { expectedStreamVersion: BigInt(first) })
      }
      await store.close()
    },
    async fold() {
      const store = getPostgreSQLEventStore(url, { schema: { autoMigration: 'None' } })
      const { state } = await store.aggregateStream(place, {
        initialState: (): [number, number] => [0, 0],
        evolve: ([seen, sum], { data }): [number, number] => [seen + 1, sum + data.step],
      })
      await store.close()
      return state
    },
  }
}

const contender = await (name === 'Antelog' ? antelog() : emmett())
const startedMs = performance.now()
const folded = await contender[task]()
const seconds = (performance.now() - startedMs) / 1000
const peakMegabytes = process.resourceUsage().maxRSS / 1024
if (folded) assert.deepStrictEqual(folded, [count, (count * (count - 1)) / 2])
console.log(JSON.stringify({ seconds, peakMegabytes }))
