// The events behind one figure of a study's page. The figure is computed again, and each value that it reads is noted.

import { evaluate, type Observer } from '../../domain/expression/evaluate.ts'
import { parseChecked } from '../../domain/expression/parse.ts'
import type { Labels, Row } from '../../domain/expression/rows.ts'
import { type Expression, partsOf } from '../../domain/expression/syntax.ts'
import { RUN_SECONDS } from '../../domain/plan.ts'
import { AntelogError } from '../../events/errors.ts'
import { type EventName, formatEventName } from '../../events/names.ts'
import type { Table } from '../../events/plan.ts'
import { describeLabels } from '../../events/text.ts'
import type { CachedReader } from '../../projections/cache/reader.ts'
import { sourceOf } from '../../projections/metrics.ts'
import { readRunNotes } from '../../projections/run-notes.ts'
import { rowGroupsOf } from '../../projections/tables.ts'
import { requireIndex } from './paging.ts'
import type { StudyView, StudyWork } from './study.ts'

export interface Source {
  readonly run: string
  readonly labels: Labels
  readonly name: string
  readonly value: number | null
  /** Where a metric was last given. A count is of its run up to this event. Absent for a missing value. */
  readonly event: EventName | undefined
}

export interface Trace {
  readonly title: string
  readonly expression: string
  readonly where: string
  readonly sources: readonly Source[]
}

/** In the order of a finding's comparisons and contrasts. Their text would not do, since two may read alike. */
type ClaimParts = Readonly<Record<'tests' | 'intervals', readonly Expression[]>>
type Reading = readonly [name: string, row: Row]
type Traced = Omit<Trace, 'sources'> & { readonly readings: readonly Reading[] }

/**
 * Every figure's name: `table.<table>.<row>.<column>`, `matrix.<row>.<column>`, `budget.<line>`,
 * `test.<claim>.<comparison>` and `interval.<claim>.<contrast>`. The last two may end with the number of one case.
 */
export function* figuresOf({ verdicts, tables, matrix, budgets }: StudyView): Generator<string> {
  for (const [claim, { contrasts, comparisons }] of verdicts.entries()) {
    for (const [index, { points }] of contrasts.entries())
      yield* withCases(`interval.${claim}.${index}`, points)
    for (const [index, { examples }] of comparisons.entries())
      yield* withCases(`test.${claim}.${index}`, examples)
  }
  for (const [prefix, { rows }] of [
    ...tables.map((table, at) => [`table.${at}`, table] as const),
    ['matrix', matrix] as const,
  ])
    for (const [row, { values }] of rows.entries())
      for (const column of values.keys()) yield `${prefix}.${row}.${column}`
  for (const line of budgets.keys()) yield `budget.${line}`
}

function withCases(figure: string, cases: readonly unknown[]): string[] {
  return [figure, ...cases.map((_, index) => `${figure}.${index}`)]
}

export function traceFigure(reader: CachedReader, work: StudyWork, figure: string): Trace {
  const [kind, ...numbers] = figure.split('.')
  const traced = trace(work, kind!, numbers.map(requireIndex))
  if (!traced) throw new AntelogError('not-found', `${work.view.id} has no figure ${JSON.stringify(figure)}`)
  const { readings, ...heading } = traced
  const notes = readings.some(([name]) => name === RUN_SECONDS) ? readRunNotes(reader) : undefined
  const sources = readings.map(([name, row]): Source => {
    const { stream, rev } = sourceOf(reader, work.rows, name, row)
    const { run: _, ...labels } = row.labels
    const note = name === RUN_SECONDS ? notes?.get(stream) : undefined
    if (note) return { run: stream, labels, name, value: note.elapsedMs / 1000, event: note.event }
    const value = row.values.get(name) ?? (name.startsWith('spent.') ? 0 : null)
    return { run: stream, labels, name, value, event: rev === undefined ? rev : formatEventName(stream, rev) }
  })
  return { ...heading, sources }
}

function trace(
  work: StudyWork,
  kind: string,
  [first = -1, second = -1, third]: number[],
): Traced | undefined {
  const { view, tables, matrix, rows } = work
  const claim = view.verdicts[first]
  if (kind === 'table') return traceCell(work, tables[first], second, third ?? -1)
  if (kind === 'matrix') return traceCell(work, matrix, first, second)
  if (kind === 'budget' && view.budgets[first]) {
    const { unit, labels } = view.budgets[first]
    const runs = rows.dataset.rows.filter((row) => includes(row.labels, labels))
    const readings = runs.map((row): Reading => [`spent.${unit}`, row])
    return {
      title: `Spending of ${unit}`,
      expression: `spent.${unit}`,
      where: describeLabels(labels),
      readings,
    }
  }
  if (kind === 'test' && claim?.comparisons[second]) {
    const { examples } = claim.comparisons[second]
    const group = third === undefined ? {} : examples[third]?.group
    return group && traceClaim(work, first, ({ tests }) => tests[second]!, group)
  }
  if (kind === 'interval' && claim?.contrasts[second]) {
    const { group, points } = claim.contrasts[second]
    const labels = third === undefined ? {} : points[third]?.labels
    return labels && traceClaim(work, first, ({ intervals }) => intervals[second]!, { ...group, ...labels })
  }
  return undefined
}

function traceCell(
  { finished }: StudyWork,
  table: Table | undefined,
  row: number,
  column: number,
): Traced | undefined {
  const [group, cell] = [table && rowGroupsOf(table, finished)[row], table?.columns[column]]
  if (!table || !group || !cell) return undefined
  const readings = readingsOf((read) => evaluate(parseChecked(cell.value), finished, { read }, group.rows))
  const where = [table.where, describeLabels(group.labels)].filter(Boolean).join(', ')
  return { title: `${table.name}: ${cell.name}`, expression: cell.value, where, readings }
}

function traceClaim(
  { view, finished }: StudyWork,
  claim: number,
  choose: (parts: ClaimParts) => Expression,
  wanted: Labels,
): Traced {
  const { name, test } = view.verdicts[claim]!
  const whole = parseChecked(test)
  const [tests, intervals] = [new Set<Expression>(), [] as Expression[]]
  evaluate(whole, finished, {
    compared: (part) => tests.add(part),
    bounded: (part) => part.kind === 'aggregate' && intervals.push(part.of),
  })
  const chosen = choose({ tests: [...tests], intervals })
  const within = new Set(partsOf(chosen))
  const readings = readingsOf(
    (read) => evaluate(whole, finished, { read }),
    (part, group) => within.has(part) && includes(group, wanted),
  )
  return { title: `Claim ${name}`, expression: chosen.text, where: describeLabels(wanted), readings }
}

/** Each value once, however often the expression reads it. */
function readingsOf(
  compute: (read: Observer['read']) => void,
  isWanted: (part: Expression, group: Labels) => boolean = () => true,
): Reading[] {
  const names = new Map<Row, Set<string>>()
  compute((name, row, part, group) => {
    if (isWanted(part, group)) names.getOrInsertComputed(row, () => new Set()).add(name)
  })
  return [...names].flatMap(([row, read]) => [...read].map((name): Reading => [name, row]))
}

/** A row's own group also bears the label `run` here, which the figure's does not. */
function includes(labels: Labels, wanted: Labels): boolean {
  return Object.entries(wanted).every(([label, value]) => (labels[label] ?? '') === value)
}
