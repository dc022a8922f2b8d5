import { conclude } from '../domain/conclusion.ts'
import type { PlannedRun } from '../domain/schedule.ts'
import { studyStream } from '../events/names.ts'
import { draftEvent } from '../ledger/draft.ts'
import { defaultWorkers, type WorkOptions } from '../ledger/threads.ts'
import type { LedgerWriter } from '../ledger/writer.ts'
import { CachedReader } from '../projections/cache/reader.ts'
import { type Results, readCachedResults } from '../projections/results.ts'
import { FinishedRuns, isFinished, readStudy, type Study } from '../projections/study.ts'
import { RefereeClient } from './referee/client.ts'
import { Scheduler } from './scheduler.ts'

export interface RecordOptions extends WorkOptions {
  /** Records only every `count`th run, from number `index` (counted from 1), and what supplies those. */
  readonly shard?: { readonly index: number; readonly count: number }
  /** Stops the recording once no call to the outside is in flight. It then rejects as `incomplete`, and can be resumed. */
  readonly signal?: AbortSignal
  /** Where the referee that the plan names is listening. */
  readonly refereeUrl?: string | URL
}

/** Records or resumes what is missing of a frozen study, and concludes it once every run is finished. */
export async function recordStudy(
  writer: LedgerWriter,
  id: string,
  options: RecordOptions = {},
): Promise<Results> {
  const study = readStudy(writer, id)
  const finished = new FinishedRuns(writer, study)
  const share = shareOf(study, options.shard)
  const missing = share.filter(({ stream }) => !isFinished(writer, stream))
  const referee = await RefereeClient.connect(writer, study, options.refereeUrl)
  try {
    if (missing.length > 0) {
      let done = share.length - missing.length
      const report = (): void =>
        options.onProgress?.({ task: `recording ${id}`, done: done++, total: share.length })
      report()
      await new Scheduler(writer, study, finished, missing, referee).run(
        options.workers ?? defaultWorkers(),
        report,
        options.signal,
      )
    }
    if (!study.conclusion) await concludeIfWhole(writer, study, finished, referee)
  } finally {
    referee?.close()
  }
  // The cache may give what is printed. What is written never rests on it.
  const isSettled = study.conclusion && missing.length === 0
  return readCachedResults(CachedReader.over(writer), id, isSettled ? undefined : finished.all())
}

async function concludeIfWhole(
  writer: LedgerWriter,
  study: Study,
  finished: FinishedRuns,
  referee: RefereeClient | undefined,
): Promise<void> {
  writer.refresh()
  if (!study.runs.every(({ stream }) => isFinished(writer, stream))) return
  const stream = studyStream(study.id)
  const data = conclude(study.plan, finished.all())
  await referee?.recordRevelation(data.outcome)
  writer.commit((chain) => ({
    drafts:
      writer.head(stream).length > 1 ? [] : [draftEvent(chain, stream, { type: 'study.concluded', data })],
  }))
}

/** A shard cannot count on another having started, so it takes on the runs that supply its own. */
function shareOf({ runs }: Study, shard: RecordOptions['shard']): readonly PlannedRun[] {
  if (!shard) return runs
  const wanted = new Set(
    runs.filter((_run, at) => at % shard.count === shard.index - 1).map(({ stream }) => stream),
  )
  for (const { stream, inputs } of runs.toReversed()) {
    if (wanted.has(stream)) for (const input of inputs) wanted.add(input.stream)
  }
  return runs.filter(({ stream }) => wanted.has(stream))
}
