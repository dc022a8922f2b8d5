// What hosts noted about planned runs. It differs between recordings, so it lies outside the runs' own streams.
import type { Row } from '../domain/expression/rows.ts'
import { RUN_SECONDS } from '../domain/plan.ts'
import { type RunTally, rowOf } from '../domain/tally.ts'
import { type EventName, formatEventName } from '../events/names.ts'
import type { DataOf } from '../events/types.ts'
import type { LedgerReader } from '../ledger/reader.ts'

export type RunNote = DataOf<'run.noted'> & { readonly event: EventName }

/** By the run's stream. */
export function readRunNotes(reader: LedgerReader): Map<string, RunNote> {
  const notes = new Map<string, RunNote>()
  for (const stream of reader.chain.streams.keys()) {
    if (stream.startsWith('host/'))
      for (const { data, rev } of reader.events(stream, ['run.noted']))
        notes.set(data.run, { ...data, event: formatEventName(stream, rev) })
  }
  return notes
}

/** The runs as rows, with their wall times where one of `expressions` asks for them. */
export function rowsOf(
  reader: LedgerReader,
  tallies: readonly RunTally[],
  expressions: readonly string[],
): Row[] {
  if (!expressions.some((text) => text.includes(RUN_SECONDS))) return tallies.map(rowOf)
  const notes = readRunNotes(reader)
  return tallies.map((tally) => {
    const [row, note] = [rowOf(tally), notes.get(tally.stream)]
    return { ...row, values: new Map(row.values).set(RUN_SECONDS, note ? note.elapsedMs / 1000 : null) }
  })
}
