// A study whose `seeds` are 'from-run' starts from one recorded run, which is frozen with it.

import { sourceLines } from '../domain/source.ts'
import type { ValueSources } from '../events/decode.ts'
import { AntelogError } from '../events/errors.ts'
import { parseLine } from '../events/line.ts'
import { blob } from '../events/marks.ts'
import type { Plan } from '../events/plan.ts'
import { LedgerReader } from '../ledger/reader.ts'
import { withStore } from '../ledger/stores/open.ts'
import { findRun } from '../projections/find.ts'
import { isFinished, readStudy } from '../projections/study.ts'
import type { RecordedEvent } from './api.ts'
import type { StudyDefinition } from './study.ts'

export const FROM_RUN = 'from-run'

/** The fields of a plan that the recorded run decides. */
export type Source = Pick<Plan, 'from' | 'conditions'> & { readonly seeds: readonly string[] }

export async function readSource(
  { name, world, seeds }: StudyDefinition,
  given: string | undefined,
  ledger: string | URL | undefined,
): Promise<Source | undefined> {
  if (seeds !== FROM_RUN) {
    if (given === undefined) return undefined
    throw refusal(`${name} lists its own seeds. --from is for a study whose seeds are '${FROM_RUN}'`)
  }
  if (given === undefined) throw refusal(`${name} starts from a recorded run. Name one with --from <run>`)
  return withStore(ledger, (store) => {
    const reader = LedgerReader.open(store, { cached: false })
    const stream = findRun(reader, given)
    const { study: id } = reader.head(stream)
    const study = id === undefined ? undefined : readStudy(reader, id)
    const { seed, condition } = study?.runs.find((run) => run.stream === stream)?.labels ?? {}
    if (!study || seed === undefined)
      throw refusal(`${stream} is not a planned run of one seed. Name one that is`)
    if (study.plan.referee !== undefined)
      throw refusal(`${stream} was refereed, so its world did not have its listed seed. Name another run`)
    if (study.plan.world !== world)
      throw refusal(`${stream} ran in the world ${study.plan.world}. ${name} needs a run in ${world}`)
    if (!isFinished(reader, stream))
      throw refusal(`${stream} is not finished. Finish it with "antelog run ${id}"`)
    const text = Array.from(reader.lines(stream), ({ line }) => `${line}\n`).join('')
    return { from: { stream, events: blob(text) }, seeds: [seed], conditions: condition ? [condition] : [] }
  })
}

export function sourceEventsOf({ from }: Plan, sources?: ValueSources): RecordedEvent[] {
  if (!from) throw refusal(`only a study whose seeds are '${FROM_RUN}' has source events`)
  return sourceLines(from).map((line) => parseLine(line, sources) as RecordedEvent)
}

function refusal(message: string): AntelogError {
  return new AntelogError('bad-input', message)
}
