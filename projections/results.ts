import { type Finding, judgeClaims } from '../domain/claim.ts'
import { type FinishedRun, outcomeOf } from '../domain/conclusion.ts'
import type { Exposure } from '../domain/exposure.ts'
import { datasetOf } from '../domain/expression/evaluate.ts'
import { gatesOf } from '../domain/gate.ts'
import { metricNamesOf, type RunTally } from '../domain/tally.ts'
import { vocabularyOf } from '../domain/vocabulary.ts'
import type { Hash } from '../events/hash.ts'
import { type EventName, formatEventName, studyStream, suggest } from '../events/names.ts'
import type { Plan } from '../events/plan.ts'
import type { Status } from '../events/types.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import type { CachedReader } from './cache/reader.ts'
import { readExposures } from './exposure.ts'
import { readRunNotes, rowsOf } from './run-notes.ts'
import { finishedRunOf, isFinished, readStudy, type Study } from './study.ts'
import { computeTable, expressionsOf, type ResultTable, tablesOf } from './tables.ts'
import { readRecords } from './tallies.ts'
import { readVersion, type Version, versionIds } from './versions.ts'

/** What a study found. Every figure is computed from its runs' events, and none is read from its conclusion. */
export interface Results {
  readonly id: string
  /** Its freeze, and its conclusion, which names every run by its last hash. */
  readonly events: readonly EventName[]
  readonly title: string | undefined
  readonly quick: boolean
  /** What sets it apart from the version before it. */
  readonly changes: readonly string[]
  /** The recorded run that it starts from, if any. */
  readonly from: string | undefined
  readonly runs: Readonly<Record<'planned' | Status, number>>
  /** Nothing until the study is concluded. */
  readonly outcome: Hash | undefined
  readonly verdicts: readonly Finding[]
  readonly tables: readonly ResultTable[]
  readonly failures: readonly { readonly run: string; readonly error: string }[]
  readonly exposure: Exposure
  readonly otherVersions: readonly Version[]
  readonly limits: readonly string[]
}

/** For a query. `finished` saves the folding, where the caller has the runs at hand. */
export function readCachedResults(
  reader: CachedReader,
  id: string,
  finished?: readonly FinishedRun[],
): Results {
  return reader.cache.remember(`results ${id}`, reader.chain.cursor.position, () => {
    const study = readStudy(reader, id)
    return readResults(reader, study, finished ?? readFinished(reader, study))
  })
}

function readFinished(reader: CachedReader, { runs }: Study): FinishedRun[] {
  const streams = runs.map(({ stream }) => stream).filter((stream) => isFinished(reader, stream))
  return readRecords(reader, streams).map(({ run }) => finishedRunOf(run, reader.head(run.tally.stream).hash))
}

/** `finished` is in plan order. */
export function readResults(reader: LedgerReader, study: Study, finished: readonly FinishedRun[]): Results {
  const { id, plan } = study
  const tallies = finished.map(({ tally }) => tally)
  const isWhole = study.conclusion !== undefined && finished.length === study.runs.length
  const dataset = datasetOf(rowsOf(reader, tallies, expressionsOf(plan.tables)))
  const withStatus = (status: Status): string[] =>
    tallies.filter((tally) => tally.status === status).map(({ stream }) => stream)
  const [completed, exhausted, failed] = [
    withStatus('completed'),
    withStatus('exhausted'),
    withStatus('failed'),
  ]
  return {
    id,
    events: (study.conclusion ? [0, 1] : [0]).map((rev) => formatEventName(studyStream(id), rev)),
    title: plan.title,
    quick: plan.quick,
    changes: readVersion(reader, id).changes,
    from: plan.from?.stream,
    runs: {
      planned: study.runs.length,
      completed: completed.length,
      exhausted: exhausted.length,
      failed: failed.length,
    },
    outcome: isWhole ? outcomeOf(finished.map(({ hash }) => hash)) : undefined,
    verdicts: isWhole ? judgeClaims(plan, tallies) : [],
    tables: tablesOf(plan, tallies).map((table) => computeTable(table, dataset)),
    failures: readFailures(reader, failed),
    exposure: readExposures(reader)(study),
    otherVersions: versionIds(reader, id)
      .filter((other) => other !== id)
      .map((other) => readVersion(reader, other)),
    limits: [
      ...plan.limits,
      ...(plan.command ? [describeUnfrozen(reader, id, plan.command)] : []),
      ...describeGateSlips(plan, tallies),
      ...(isWhole ? describeIdleBudgets(plan, tallies) : []),
    ],
  }
}

/** A gate with a mistyped metric rejects every candidate, and no run fails by it. */
function describeGateSlips(plan: Plan, runs: readonly RunTally[]): string[] {
  if (!runs.some(({ counts }) => counts.rejections > 0)) return []
  const recorded = metricNamesOf(runs)
  return [...gatesOf(plan).reads]
    .filter((name) => !recorded.has(name))
    .map((name) => `A gate reads ${name}, which no run recorded.${suggest(name, [...recorded])}`)
}

/** A budget in a mistyped unit bounds nothing. */
function describeIdleBudgets({ phases }: Plan, runs: readonly RunTally[]): string[] {
  const { units } = vocabularyOf(runs, [])
  const budgeted = phases.flatMap(({ budget }) => Object.keys(budget).filter((unit) => budget[unit]! > 0))
  return [...new Set(budgeted)]
    .filter((unit) => !units.has(unit))
    .map((unit) => `The budget names ${unit}, which no run was charged. An action counts as "actions".`)
}

function describeUnfrozen(reader: LedgerReader, id: string, [program]: readonly string[]): string {
  const loaded = readHostVersions(reader, id).filter((versions) => !versions.antelog)
  const names = new Set(
    loaded.flatMap((versions) => Object.entries(versions).map((entry) => entry.join(' '))),
  )
  const recorded = names.size > 0 ? ` It was recorded with ${[...names].join(', ')}.` : ''
  return `Not frozen: the interpreter (${program}), its packages, and whatever else it reads outside the frozen files.${recorded}`
}

/** The versions of each process that recorded the study, and of each command's interpreter. */
export function readHostVersions(reader: LedgerReader, id: string): Readonly<Record<string, string>>[] {
  return [...reader.chain.streams.keys()]
    .filter((stream) => stream.startsWith('host/'))
    .flatMap((stream) => [...reader.events(stream, ['host'])])
    .flatMap(({ data }) => (data.study === id ? [data.versions] : []))
}

/** A planned run's error may hold a path or a time, so it is noted on its host's stream. */
export function readFailures(reader: LedgerReader, failed: readonly string[]): Results['failures'] {
  if (failed.length === 0) return []
  const notes = readRunNotes(reader)
  return failed.map((run) => ({ run, error: notes.get(run)?.error ?? 'its cause was not noted' }))
}
