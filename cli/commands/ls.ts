import type { Command } from 'commander'
import { listLedger, listRuns, type RunListing } from '../../projections/listing.ts'
import { readStudy } from '../../projections/study.ts'
import { onCall } from '../options.ts'
import { printResult } from '../output.ts'
import { withAsOf, withReader } from '../reading.ts'
import { counted, section, table } from '../views/format.ts'
import { describeRuns, describeVerdicts, describeVersion } from '../views/results.ts'

export function define(command: Command): void {
  withAsOf(command)
    .summary('list studies and runs')
    .description("List the ledger's studies and exploratory runs, or the planned runs of one study.")
    .argument('[study]', "a study's id")
  onCall(command, ([id], options) =>
    withReader({ ...options, about: id }, (reader) => {
      if (id !== undefined)
        return printResult(options, { runs: listRuns(reader, readStudy(reader, id)) }, ({ runs }) => [
          viewRuns(runs),
        ])
      printResult(options, listLedger(reader), ({ origin, events, studies, runs }) => [
        [`${origin}: ${counted(events, 'event')}`],
        section(
          'Studies',
          table(
            studies.map((study) => [
              describeVersion(study),
              describeRuns(study),
              study.exposure,
              describeVerdicts(study.verdicts),
            ]),
          ),
        ),
        section('Exploratory runs', viewRuns(runs)),
      ])
    }),
  )
}

function viewRuns(runs: readonly RunListing[]): string[] {
  return table(
    runs.map(({ stream, state, events }) => [stream, state, counted(events, 'event')]),
    2,
  )
}
