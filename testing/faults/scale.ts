import { appendFileSync } from 'node:fs'
import { createRandom } from '../../seeds/random.ts'

/** `npm run test:faults` names a file for the counts. Without one, each test runs its quick part. */
const COUNTS = process.env.FAULT_COUNTS

export const IS_FULL = COUNTS !== undefined
const SEED = Number(process.env.FAULT_SEED ?? 20270102)

/** Adds a line to the campaign's summary. */
export function report(what: string, counts: Record<string, number>): void {
  const listed = Object.entries(counts).map(([name, count]) => `${count.toLocaleString('en')} ${name}`)
  if (COUNTS) appendFileSync(COUNTS, `${what}: ${listed.join(', ')}\n`)
}

export function countIn(counts: Record<string, number>, name: string): void {
  counts[name] = (counts[name] ?? 0) + 1
}

/** A seeded source of whole numbers from 0 to `most`. */
export function randomIntegers(name: string): (most: number) => number {
  const random = createRandom(SEED, name)
  return (most) => random.int(most + 1)
}
