// Does one task of one contender in a process of its own, and prints how long it took.
import { type Contender, type Task, WORKLOADS, type Workload } from './workloads.ts'

const CONTENDERS = {
  Antelog: async (): Promise<Contender> => (await import('./contenders/antelog.ts')).contender,
  'SQLite chain': async (): Promise<Contender> => (await import('./contenders/sqlite.ts')).sqlite(true),
  SQLite: async (): Promise<Contender> => (await import('./contenders/sqlite.ts')).sqlite(false),
  hypercore: async (): Promise<Contender> => (await import('./contenders/hypercore.ts')).contender,
  Emmett: async (): Promise<Contender> => (await import('./contenders/emmett.ts')).contender,
  'bare loop': async (): Promise<Contender> => (await import('./contenders/bare.ts')).contender,
}

export interface Order {
  readonly name: keyof typeof CONTENDERS
  readonly task: Task
  readonly workload: Workload
  readonly count: number
  readonly folder: string
}

const { name, task, workload, count, folder }: Order = JSON.parse(process.argv[2]!)
const contender = await CONTENDERS[name]()
const startedMs = performance.now()
await contender[task]!({ folder, count, valuesOf: WORKLOADS[workload] })
console.log((performance.now() - startedMs) / 1000)
