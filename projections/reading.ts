// The library's door to every query.
import type { Immutable } from 'immer'
import { expecting } from '../events/arguments.ts'
import { AntelogError } from '../events/errors.ts'
import type { EventName } from '../events/names.ts'
import type { Plan } from '../events/plan.ts'
import type { EventType } from '../events/types.ts'
import { openExistingStore } from '../ledger/stores/open.ts'
import { guardMethods, signaturesOf } from './arguments.ts'
import { type Moment, readerAsOf } from './as-of.ts'
import { type BudgetQuery, type Budgets, readBudgets } from './budgets.ts'
import { CachedReader } from './cache/reader.ts'
import { readSeries, type Series, type SeriesQuery } from './chart.ts'
import { type Projection, readProjection } from './custom.ts'
import { type Diff, diffLedgers, diffTargets } from './diff.ts'
import { readSheet, type SheetName } from './export/sheets.ts'
import { findEvent, findRun } from './find.ts'
import type { Incumbent, Rollback } from './lineage/family.ts'
import * as descent from './lineage/queries.ts'
import { type Listing, listLedger, listRuns, type RunListing } from './listing.ts'
import { followLog, type LoggedEvent, type LogQuery, loggedEventOf, readLog } from './log.ts'
import { type MetricsQuery, type MetricsTable, readMetrics } from './metrics.ts'
import { type Results, readCachedResults } from './results.ts'
import { readRows } from './rows.ts'
import { type RunSummary, summarizeRun } from './run.ts'
import { readSeedsUsed, type SeedsUsed } from './seeds-used.ts'
import { readPlan, readStudy } from './study.ts'

/** Opens the ledger at a path or a URL for queries. It needs no key, and never changes the log. */
export async function readLedger(location?: string | URL): Promise<Reading> {
  const store = openExistingStore(location)
  try {
    return new Reading(await CachedReader.read(store))
  } catch (error) {
    store.close()
    throw error
  }
}

/**
 * A ledger as it stood when it was opened or last refreshed. Where a method takes `runs`, that is a study's id,
 * a run's name, or a pattern such as `tuning*`, and by default every run.
 */
export class Reading {
  readonly #reader: CachedReader

  static {
    const reading = expecting('a reading', (value) => #reader in Object(value))
    guardMethods(Reading.prototype, signaturesOf(reading))
  }

  constructor(reader: CachedReader) {
    this.#reader = reader
  }

  /** How many events it holds. */
  get size(): number {
    return this.#reader.chain.cursor.position
  }

  /** Takes in what has been sealed since. False if there is nothing new. */
  refresh(): boolean {
    return this.#reader.refresh()
  }

  /** The ledger up to and including a position, an event or a checkpoint's seal. It is closed with this one. */
  asOf(moment: Moment): Reading {
    return new Reading(readerAsOf(this.#reader, moment))
  }

  list(): Listing {
    return listLedger(this.#reader)
  }

  plan(study: string): Plan {
    return readPlan(this.#reader, study)
  }

  plannedRuns(study: string): RunListing[] {
    return listRuns(this.#reader, readStudy(this.#reader, study))
  }

  results(study: string): Results {
    return readCachedResults(this.#reader, study)
  }

  run(name: string): RunSummary {
    return summarizeRun(this.#reader, findRun(this.#reader, name))
  }

  event(name: EventName): LoggedEvent {
    return loggedEventOf(this.#reader, this.#reader.event(findEvent(this.#reader, name)))
  }

  *events<const Type extends EventType = EventType>(
    query: LogQuery<Type> = {},
  ): Generator<LoggedEvent<Type>> {
    for (const line of readLog(this.#reader, query))
      yield loggedEventOf(this.#reader, line) as LoggedEvent<Type>
  }

  /** The same events, and then each new one, until the loop is left or `signal` aborts. It refreshes this reading. */
  async *follow<const Type extends EventType = EventType>(
    query: LogQuery<Type> & { readonly signal?: AbortSignal } = {},
  ): AsyncGenerator<LoggedEvent<Type>> {
    if (this.#reader.isPast) throw new AntelogError('bad-input', 'the past cannot be followed')
    for await (const lines of followLog(this.#reader, query, query.signal))
      for (const line of lines) yield loggedEventOf(this.#reader, line) as LoggedEvent<Type>
  }

  /** The metrics that have numbers, and so a series. */
  metricNames(runs?: string): string[] {
    return [...readRows(this.#reader, runs).metrics]
  }

  metrics(runs?: string, query?: MetricsQuery): MetricsTable {
    return readMetrics(this.#reader, runs, query)
  }

  series(runs: string, metric: string, query?: SeriesQuery): Series[] {
    return readSeries(this.#reader, runs, metric, query)
  }

  budgets(runs?: string, query?: BudgetQuery): Budgets {
    return readBudgets(this.#reader, runs, query)
  }

  exposure(studyOrWorld?: string): SeedsUsed {
    return readSeedsUsed(this.#reader, studyOrWorld)
  }

  lineage(candidateOrRuns: string): descent.Lineage {
    return descent.readLineage(this.#reader, candidateOrRuns)
  }

  descendants(candidate: EventName): descent.Lineage {
    return descent.readDescendants(this.#reader, candidate)
  }

  commonAncestors(first: EventName, second: EventName): descent.Lineage {
    return descent.readCommonAncestors(this.#reader, first, second)
  }

  incumbents(eventOrRuns: string): Incumbent[] {
    return descent.readIncumbents(this.#reader, eventOrRuns)
  }

  rejections(runs?: string): descent.Rejections[] {
    return descent.readRejections(this.#reader, runs)
  }

  rollbacks(runs?: string): Rollback[] {
    return descent.readRollbacks(this.#reader, runs)
  }

  identical(candidateOrRuns?: string): descent.Twins[] {
    return descent.readIdentical(this.#reader, candidateOrRuns)
  }

  lineCost(candidate: EventName): descent.LineCost {
    return descent.readLineCost(this.#reader, candidate)
  }

  /** Two runs or two studies. `b` is looked for in `other`, which is by default this ledger. */
  diff(a: string, b: string, other: Reading = this): Diff {
    return diffTargets(this.#reader, a, other.#reader, b)
  }

  diffLedger(other: Reading): Diff {
    return diffLedgers(this.#reader, other.#reader)
  }

  project<State extends object, Type extends EventType>(
    projection: Projection<State, Type>,
  ): Immutable<State> {
    return readProjection(this.#reader, projection)
  }

  /** Writes a file whose ending is `.csv`, `.jsonl` or `.parquet`, and returns its number of rows. */
  async export(rows: SheetName, file: string, runs?: string): Promise<number> {
    const { writeSheet } = await import('./export/formats.ts')
    return writeSheet(readSheet(this.#reader, rows, runs), file)
  }

  [Symbol.dispose](): void {
    this.close()
  }

  close(): void {
    if (!this.#reader.isPast) this.#reader.store.close()
  }
}
