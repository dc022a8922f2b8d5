import { textOf } from '../events/bytes.ts'
import { hashLine } from '../events/hash.ts'
import type { Plan } from '../events/plan.ts'
import { broken, HOLDS, type Ruling } from './ruling.ts'
import type { EndingOf } from './start.ts'

/** The lines of the recorded run that a plan starts from, as they were frozen with it. */
export function sourceLines({ events }: NonNullable<Plan['from']>): string[] {
  return textOf(events.bytes()).split('\n').slice(0, -1)
}

/** The frozen copy is the whole run if its links lead, line by line, to that run's last hash. */
export function checkSource({ from }: Plan, endingOf: EndingOf): Ruling {
  if (!from) return HOLDS
  const ending = endingOf(from.stream)
  if (!ending) return broken('plan', `it starts from ${from.stream}, which is not a finished planned run`)
  let expected = { prev: ending.hash, rev: -1 }
  for (const line of sourceLines(from).reverse()) {
    if (hashLine(line) !== expected.prev) return broken('plan', `its copy of ${from.stream} is not that run`)
    expected = JSON.parse(line)
  }
  return expected.rev === 0 ? HOLDS : broken('plan', `its copy of ${from.stream} is not whole`)
}
