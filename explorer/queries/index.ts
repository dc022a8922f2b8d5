// Every question that the page can ask of a ledger. The server answers them on request, and a report beforehand.
import type { CachedReader } from '../../projections/cache/reader.ts'
import { type Diff, diffTargets } from '../../projections/diff.ts'
import { findTarget, type Target } from '../../projections/find.ts'
import { readLineage } from '../../projections/lineage/queries.ts'
import { listLedger, type RunListing } from '../../projections/listing.ts'
import { PAGE_SIZES } from '../protocol.ts'
import { type EventRow, type EventView, readEventPage, readEventView } from './events.ts'
import { cardOf, listPlanned, type PlannedListing, type StudyCard } from './listings.ts'
import { type Page, pageOf, requireIndex } from './paging.ts'
import {
  type Chart,
  type LineageView,
  type RunView,
  readChart,
  readCharts,
  viewLineage,
  viewRun,
} from './run.ts'
import { type Source, type Trace, traceFigure } from './sources.ts'
import { type StudyView, workOutStudy } from './study.ts'

/** Each argument is text, since it comes from a URL. Pages count from 0. */
export interface Queries {
  studies(): StudyCard[]
  /** The newest first. */
  exploratory(page: string): Page<RunListing>
  find(name: string): Target
  study(id: string): StudyView
  planned(id: string, page: string): Page<PlannedListing>
  sources(id: string, figure: string, page: string): Omit<Trace, 'sources'> & Page<Source>
  run(stream: string): RunView
  events(stream: string, page: string): EventRow[]
  event(name: string): EventView
  charts(stream: string, page: string): Page<Chart>
  zoom(stream: string, metric: string, from: string, to: string): Chart
  lineage(stream: string, page: string): LineageView
  diff(a: string, b: string): Diff
}

export function queriesOf(reader: CachedReader): Queries {
  const listing = keepingLast(reader, () => listLedger(reader))
  const work = keepingLast(reader, (id) => workOutStudy(reader, id))
  const lineage = keepingLast(reader, (stream) => readLineage(reader, stream))
  return {
    studies: () => listing().studies.map((listed) => cardOf(reader, listed)),
    exploratory: (page) => pageOf(listing().runs.toReversed(), page, PAGE_SIZES.runs),
    find: (name) => findTarget(reader, name),
    study: (id) => work(id).view,
    planned: (id, page) => listPlanned(reader, id, page),
    sources(id, figure, page) {
      const { sources, ...heading } = traceFigure(reader, work(id), figure)
      return { ...heading, ...pageOf(sources, page, PAGE_SIZES.sources) }
    },
    run: (stream) => viewRun(reader, stream),
    events: (stream, page) => readEventPage(reader, stream, requireIndex(page)),
    event: (name) => readEventView(reader, name),
    charts: (stream, page) => readCharts(reader, stream, page),
    zoom: (stream, metric, from, to) =>
      readChart(reader, stream, metric, { from: Number(from), to: Number(to) }),
    lineage: (stream, page) => viewLineage(lineage(stream), stream, page),
    diff: (a, b) => diffTargets(reader, a, reader, b),
  }
}

/** Keeps the last result of `compute` until another key is asked for, or the ledger grows. */
function keepingLast<Result>(
  reader: CachedReader,
  compute: (key: string) => Result,
): (key?: string) => Result {
  let last: { key: string; position: number; result: Result } | undefined
  return (key = '') => {
    const { position } = reader.chain.cursor
    if (last?.key !== key || last.position !== position) last = { key, position, result: compute(key) }
    return last.result
  }
}
