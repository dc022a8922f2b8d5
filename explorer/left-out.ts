import { counted, formatCount } from '../events/numbers.ts'
import type { ReportNote, Share } from './protocol.ts'

/** What a report lacks, in the words that both the command and the report itself use. */
export function describeLeftOut({ studies, runs, wholeRuns, sources }: ReportNote): string[] {
  const lacking = ({ held, total }: Share, noun: string, plural?: string): string =>
    `${formatCount(total - held)} of ${counted(total, noun, plural)}`
  return [
    studies.held < studies.total && `the pages of ${lacking(studies, 'study', 'studies')}`,
    runs.held < runs.total && `the pages and events of ${lacking(runs, 'run')}`,
    wholeRuns < runs.held &&
      `some or all events and candidates of ${counted(runs.held - wholeRuns, 'run')} whose charts it holds`,
    sources.held < sources.total && `the lists of events behind ${lacking(sources, 'figure')}`,
  ].filter((line) => line !== false)
}
