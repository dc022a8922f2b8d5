import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

/** All of a small ledger's log. */
export const FIRST_SEGMENT = 'log/000000000000.jsonl'

export interface RawEvent {
  data: any
  prev: string
  rev: number
  stream: string
  type: string
}

/** Every line of a ledger's files. It shares no code with the product, so that a recount is independent. */
export function* rawLines(ledger: string): Generator<string> {
  for (const name of readdirSync(join(ledger, 'log')).sort()) {
    yield* readFileSync(join(ledger, 'log', name), 'utf8')
      .split('\n')
      .slice(0, -1)
  }
}

/** Tagged values are left as they are stored. */
export function* rawEvents(ledger: string): Generator<RawEvent> {
  for (const line of rawLines(ledger)) yield JSON.parse(line)
}

/** The events of each run, by stream. */
export function rawRuns(ledger: string): Map<string, RawEvent[]> {
  const runs = new Map<string, RawEvent[]>()
  for (const event of rawEvents(ledger)) {
    if (event.type === 'run.started') runs.set(event.stream, [])
    runs.get(event.stream)?.push(event)
  }
  return runs
}
