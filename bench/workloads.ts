export type Values = Record<string, number | string>

const PROSE = 'The agent weighed the evidence and chose the second valve. '
const NON_ASCII = 'Übung für 实验 und Проверка: '

const floats = (): Values => ({
  loss: Math.random(),
  accuracy: Math.random(),
  reward: 100 * Math.random() - 50,
  entropy: Math.random(),
  gradient: Math.random() / 100,
})

/** The values of one event. Floats are drawn afresh, so that no cache of their text can help anyone. */
export const WORKLOADS = {
  main: floats,
  tiny: (step: number): Values => ({ n: step }),
  large: (step: number): Values => ({ loss: Math.random(), text: `${step} ${PROSE.repeat(170)}` }),
  'non-ascii': (step: number): Values => ({ 损失: Math.random(), note: `${NON_ASCII.repeat(3)}${step}` }),
} as const

export type Workload = keyof typeof WORKLOADS

export interface Job {
  readonly folder: string
  readonly count: number
  readonly valuesOf: (step: number) => Values
}

/** What a tool can be timed on. Each task opens its store, does `count` things, and closes it. */
export type Contender = Partial<Record<Task, (job: Job) => Promise<void> | void>>

export type Task = 'record' | 'act' | 'actTogether' | 'shortRuns' | 'evolve' | 'open' | 'verify' | 'fold'

/** How many events a peer writes at once, and how many loops run side by side. */
const BATCH = 1000
const CONCURRENCY = 64
export const EVENTS_PER_SHORT_RUN = 8

/** Calls `work` for each number below `count`, from `CONCURRENCY` loops at once. */
export async function together(count: number, work: (step: number) => Promise<unknown>): Promise<void> {
  let next = 0
  const loop = async (): Promise<void> => {
    while (next < count) await work(next++)
  }
  await Promise.all(Array.from({ length: CONCURRENCY }, loop))
}

export function* batchesOf(count: number): Generator<number[]> {
  for (let first = 0; first < count; first += BATCH) {
    yield Array.from({ length: Math.min(BATCH, count - first) }, (_, index) => first + index)
  }
}

/** The fold that the peers do: a count and a sum for each metric. */
export function addTo(totals: Map<string, { count: number; sum: number }>, values: Values): void {
  for (const name in values) {
    const total = totals.get(name) ?? { count: 0, sum: 0 }
    if (total.count++ === 0) totals.set(name, total)
    total.sum += values[name] as number
  }
}
