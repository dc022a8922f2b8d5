// A study as its page shows it: the command's results and budgets, and a table of arms by conditions.
import { type Dataset, datasetOf } from '../../domain/expression/evaluate.ts'
import { parseChecked } from '../../domain/expression/parse.ts'
import { partsOf } from '../../domain/expression/syntax.ts'
import type { Hash } from '../../events/hash.ts'
import { studyStream } from '../../events/names.ts'
import type { Plan, Table } from '../../events/plan.ts'
import { type BudgetLine, type Match, readBudgets } from '../../projections/budgets.ts'
import type { CachedReader } from '../../projections/cache/reader.ts'
import { type Results, readCachedResults } from '../../projections/results.ts'
import { type Rows, readRows } from '../../projections/rows.ts'
import { isFinished, type Study } from '../../projections/study.ts'
import {
  computeTable,
  expressionsOf,
  groupsOf,
  type ResultTable,
  tablesOf,
} from '../../projections/tables.ts'

export interface StudyView extends Results {
  readonly plan: Plan
  readonly hash: Hash
  readonly position: number
  readonly sources: Readonly<Record<string, Hash>>
  /** The mean of each metric, for each phase, condition and arm. */
  readonly matrix: ResultTable
  readonly budgets: readonly Omit<BudgetLine, 'events' | 'uncertainEvents'>[]
  readonly matches: readonly Omit<Match, 'comparisons'>[]
}

/** A view with what it was computed from, which the search for a figure's events needs again. */
export interface StudyWork {
  readonly view: StudyView
  readonly rows: Rows
  /** The finished runs, which alone count in tables and claims. */
  readonly finished: Dataset
  readonly tables: readonly Table[]
  readonly matrix: Table
}

const MOST_MATRIX_METRICS = 40

export function workOutStudy(reader: CachedReader, id: string): StudyWork {
  const rows = readRows(reader, studyStream(id), ({ study }) => expressionsOf(study!.plan.tables))
  const study = rows.study!
  const { plan, hash, position, sources } = study
  const isCounted = rows.streams.map((stream) => isFinished(reader, stream))
  const finished = datasetOf(rows.dataset.rows.filter((_, index) => isCounted[index]))
  const tallies = rows.tallies.filter((_, index) => isCounted[index])
  const tables = tablesOf(plan, tallies)
  const columns = metricsOf(study, rows, tables).map((name) => ({ name, value: `\`${name}\`` }))
  const matrix = { name: 'Arms by conditions', by: groupsOf(plan), columns }
  const { lines, matches } = readBudgets(reader, studyStream(id))
  const view: StudyView = {
    ...readCachedResults(reader, id),
    plan,
    hash,
    position,
    sources,
    matrix: computeTable(matrix, finished),
    budgets: lines.map(({ events: _, uncertainEvents: __, ...line }) => line),
    matches: matches.map(({ comparisons: _, ...match }) => match),
  }
  return { view, rows, finished, tables, matrix }
}

/** Those that the claims and tables read come first. */
function metricsOf({ plan }: Study, { metrics, tallies }: Rows, tables: readonly Table[]): string[] {
  const spent = tallies.flatMap((tally) =>
    [...tally.spent].flatMap(([unit, n]) => (n > 0 ? `spent.${unit}` : [])),
  )
  const known = new Set([...metrics, ...spent])
  const read = [...plan.claims.map(({ test }) => test), ...expressionsOf(tables)]
    .flatMap((text) => partsOf(parseChecked(text)))
    .flatMap((part) => (part.kind === 'value' ? part.name : []))
  return [...new Set([...read, ...known])]
    .filter((name) => known.has(name) && /^[^`]{1,200}$/.test(name))
    .slice(0, MOST_MATRIX_METRICS)
}
