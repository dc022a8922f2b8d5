import { judgeClaims } from '../domain/claim.ts'
import type { PlannedRun } from '../domain/schedule.ts'
import type { RunTally } from '../domain/tally.ts'
import { formatEventName } from '../events/names.ts'
import type { Verdict } from '../events/types.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import { defaultWorkers, type WorkOptions } from '../ledger/threads.ts'
import { readHostVersions } from '../projections/results.ts'
import { FinishedRuns, readSecretSeeds, type Study } from '../projections/study.ts'
import type { Divergence } from '../recorder/divergence.ts'
import { type Result, RunPool } from '../recorder/pool.ts'
import { mapSupplies } from '../recorder/supplies.ts'
import type { Mode } from '../recorder/tasks.ts'
import { hostVersions } from '../recorder/versions.ts'
import { changedVersions } from './changes.ts'

export interface ReplayOptions extends WorkOptions {
  /** Run the agent with no world. */
  readonly blind?: boolean
  /** Ignore the plan's tolerances. */
  readonly exact?: boolean
}

export type ReplayVerdict =
  | 'identical'
  | 'within tolerance'
  | 'played back'
  | 'blind'
  | 'no actions'
  | 'not possible'
  | 'nothing to replay'
  | 'diverged'

export interface Replay {
  readonly study: string
  readonly verdict: ReplayVerdict
  /** What was compared. */
  readonly runs: number
  readonly events: number
  /** Commits and paid probes. */
  readonly actions: number
  /** Runs that took no action, and so cannot earn "blind". */
  readonly runsWithoutActions: number
  readonly runsWithActions: number
  /** Events that matched only within the frozen tolerance. */
  readonly tolerated: number
  /** Answers from outside, which were taken from the log and not recomputed. */
  readonly playedBack: number
  /** Runs that were asked for, but have not started or whose record ends early. */
  readonly incompleteRuns: number
  readonly divergedRuns: number
  /** The first few, in plan order. */
  readonly divergences: readonly (Divergence & { readonly error?: string })[]
  /** Claims whose verdict, from the replay's own values, is not the recorded one. */
  readonly flippedVerdicts: readonly {
    readonly claim: string
    readonly recorded: Verdict
    readonly replayed: Verdict
  }[]
  /** How this machine differs from those that recorded the study. */
  readonly changes: readonly string[]
  /** Set where `study` is the run of a recorded command: the exit status and how many files were compared. */
  readonly command?: { readonly exit: number | undefined; readonly outputs: number }
}

const MOST_DIVERGENCES = 10

/** Runs the frozen code of `runs` again and compares each event. The caller checks that the code is trusted. */
export async function replayStudy(
  reader: LedgerReader,
  study: Study,
  runs: readonly PlannedRun[],
  options: ReplayOptions = {},
): Promise<Replay> {
  // Until its referee has revealed the seeds, nobody else can make a study's worlds.
  const isSecret = !options.blind && study.plan.referee !== undefined && !readSecretSeeds(reader, study)
  // A command holds its world in its own process, so there is no way to run its agent alone.
  const isPossible = !(options.blind && study.plan.command)
  const started = isSecret || !isPossible ? [] : runs.filter(({ stream }) => reader.chain.streams.has(stream))
  // A run that never met a world or acted is the same with no world, and may be a long training run.
  const replayed = options.blind ? started.filter(({ stream }) => meetsAnything(reader, stream)) : started
  const results = await performAll(reader, study, replayed, options)
  const performed = results.flatMap((result) => ('performed' in result ? [result.performed] : []))
  const total = (count: (run: (typeof performed)[number]) => number | boolean): number =>
    performed.reduce((sum, run) => sum + Number(count(run)), 0)
  const divergences = results.flatMap((result, at) => divergenceOf(result, replayed[at]!) ?? [])
  const counts = {
    runs: replayed.length,
    events: total(({ events }) => events),
    actions: total(({ actions }) => actions),
    runsWithActions: total(({ actions }) => actions > 0),
    runsWithoutActions: started.length - total(({ actions }) => actions > 0),
    tolerated: total(({ tolerated }) => tolerated),
    playedBack: total(({ playedBack }) => playedBack),
    incompleteRuns: runs.length - started.length + total(({ isCutShort }) => isCutShort),
    divergedRuns: divergences.length,
  }
  // A start is written by the recorder, so comparing it says nothing of the code.
  const onlyStarted = total(({ events }) => events === 1)
  const isRejudged = counts.tolerated > 0 && divergences.length === 0
  const flippedVerdicts = isRejudged
    ? flipsOf(
        reader,
        study,
        performed.flatMap(({ tally, isCutShort }) => (isCutShort ? [] : [tally])),
      )
    : []
  return {
    study: study.id,
    verdict: !isPossible
      ? 'not possible'
      : divergences.length + flippedVerdicts.length > 0
        ? 'diverged'
        : verdictOf({ ...counts, runs: started.length - onlyStarted }, options.blind),
    ...counts,
    divergences: divergences.slice(0, MOST_DIVERGENCES),
    flippedVerdicts,
    changes: changedVersions(readHostVersions(reader, study.id), {
      ...performed.find(({ versions }) => versions)?.versions,
      ...hostVersions(),
    }),
  }
}

export function verdictOf(
  { runs, actions, playedBack, tolerated }: Pick<Replay, 'runs' | 'actions' | 'playedBack' | 'tolerated'>,
  blind = false,
): ReplayVerdict {
  if (runs === 0) return 'nothing to replay'
  if (blind) return actions > 0 ? 'blind' : 'no actions'
  if (playedBack > 0) return 'played back'
  return tolerated > 0 ? 'within tolerance' : 'identical'
}

function meetsAnything(reader: LedgerReader, stream: string): boolean {
  for (const _event of reader.events(stream, ['world.opened', 'commit', 'probe'])) return true
  return reader.head(stream).type !== 'run.finished'
}

function divergenceOf(result: Result, { stream }: PlannedRun): Replay['divergences'][number] | undefined {
  if ('performed' in result)
    return result.performed.divergence && { ...result.performed.divergence, error: result.performed.error }
  const place = {
    run: stream,
    event: formatEventName(stream, 0),
    step: 0,
    site: undefined,
    side: 'agent',
  } as const
  return {
    ...place,
    type: 'run.started',
    field: 'status',
    recorded: undefined,
    replayed: '"failed"',
    error: result.stopped,
  }
}

function flipsOf(
  reader: LedgerReader,
  study: Study,
  replayed: readonly RunTally[],
): Replay['flippedVerdicts'] {
  const recorded = study.conclusion?.verdicts
  if (!recorded) return []
  const own = new Map(replayed.map((tally) => [tally.stream, tally]))
  const finished = new FinishedRuns(reader, study)
  const findings = judgeClaims(
    study.plan,
    study.runs.map(({ stream }) => own.get(stream) ?? finished.get(stream)!.tally),
  )
  return findings
    .filter(({ name, verdict }) => recorded[name] !== verdict)
    .map(({ name, verdict }) => ({ claim: name, recorded: recorded[name]!, replayed: verdict }))
}

/** The results are in the order of `runs`. */
async function performAll(
  reader: LedgerReader,
  study: Study,
  runs: readonly PlannedRun[],
  options: ReplayOptions,
): Promise<Result[]> {
  if (runs.length === 0) return []
  const { blind, exact, workers = defaultWorkers(), onProgress } = options
  const mode: Mode = blind ? (exact ? 'blind-exact' : 'blind') : exact ? 'exact' : 'tolerant'
  const task = `replaying ${study.id}${blind ? ' blind' : ''}`
  const finished = new FinishedRuns(reader, study)
  const results = new Map<string, Result>()
  let wake: () => void = () => {}
  let fatal: unknown
  const pool = new RunPool(reader, study, mode, workers, {
    onResult({ run }, result) {
      results.set(run.stream, result)
      wake()
    },
    onFatal(error) {
      fatal = error
      wake()
    },
  })
  try {
    for (let submitted = 0; results.size < runs.length;) {
      for (; submitted < runs.length && pool.room(runs.length - submitted) > 0; submitted++) {
        const run = runs[submitted]!
        pool.submit({
          run,
          recorded: reader.head(run.stream).spans,
          supplies: mapSupplies(run, reader.chain, finished.get),
        })
      }
      await new Promise<void>((resolve) => {
        wake = resolve
      })
      if (fatal) throw fatal
      onProgress?.({ task, done: results.size, total: runs.length })
    }
  } finally {
    await pool.close()
  }
  return runs.map(({ stream }) => results.get(stream)!)
}
