// Runs as expressions see them, with the checks that keep a mistyped name from reading as a missing value.

import * as E from 'fp-ts/lib/Either.js'
import { BUILT_IN_UNITS } from '../domain/budget.ts'
import { type Dataset, datasetOf } from '../domain/expression/evaluate.ts'
import { parseChecked, parseSelector } from '../domain/expression/parse.ts'
import { labelOf, type Row } from '../domain/expression/rows.ts'
import { type Expression, partsOf, type Selector } from '../domain/expression/syntax.ts'
import type { RunTally, Tally } from '../domain/tally.ts'
import { AntelogError } from '../events/errors.ts'
import { suggest } from '../events/names.ts'
import type { CachedReader } from './cache/reader.ts'
import { findRuns, type Scope } from './find.ts'
import { noSuch } from './no-such.ts'
import { rowsOf } from './run-notes.ts'
import { type RunRecord, readRecords } from './tallies.ts'

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d{1,3})?$/i

export interface Rows extends Scope {
  readonly records: readonly RunRecord[]
  /** Each with one more label, `run`, which is its stream, and among the runs of several studies, `study`. */
  readonly tallies: readonly RunTally[]
  readonly dataset: Dataset
  /** The tally behind each run and episode. */
  readonly sources: ReadonlyMap<Row, { readonly stream: string; readonly tally: Tally }>
  readonly metrics: ReadonlySet<string>
}

/** `expressions` are those that will be asked, since wall times are read only where one names them. */
export function readRows(
  reader: CachedReader,
  target: string | undefined,
  expressions: (scope: Scope) => readonly string[] = () => [],
): Rows {
  const scope = findRuns(reader, target)
  const records = readRecords(reader, scope.streams)
  const tallies = records.map(({ run }) => run.tally)
  const sources = new Map<Row, { stream: string; tally: Tally }>()
  const metrics = new Set<string>()
  const rows = rowsOf(reader, tallies, expressions(scope))
  for (const [at, row] of rows.entries()) {
    const run = tallies[at]!
    const { stream } = run
    const study = scope.study ? undefined : reader.head(stream).study
    for (const [index, tally] of [run, ...run.episodes].entries()) {
      tally.labels.run ??= stream
      if (study !== undefined) tally.labels.study ??= study
      sources.set(index === 0 ? row : row.episodes![index - 1]!, { stream, tally })
      for (const name of tally.metrics.keys()) metrics.add(name)
    }
  }
  return { ...scope, records, tallies, dataset: datasetOf(rows), sources, metrics }
}

export function checkExpression(rows: Rows, text: string): Expression {
  // A name such as train/loss means that metric where there is one, and not a division.
  const expression = parseChecked(rows.metrics.has(text) ? `\`${text}\`` : text)
  for (const part of partsOf(expression)) {
    if (part.kind === 'value' && !rows.metrics.has(part.name) && !countedNames(rows).includes(part.name))
      throw noSuchMetric(
        rows,
        /^[^\s[(`]+$/.test(text) && suggest(text, [...rows.metrics]) ? text : part.name,
      )
    if (part.kind === 'select') checkMatches(rows, part.selector)
    if (part.kind === 'aggregate') for (const label of part.by) valuesOfLabel(rows, label)
    if (part.kind === 'claim')
      throw new AntelogError('bad-input', `${part.text} is a verdict, which "antelog show" prints`)
  }
  return expression
}

export function checkSelector(rows: Rows, text: string | undefined): Selector {
  const parsed = text === undefined ? E.right([]) : parseSelector(text)
  if (E.isLeft(parsed))
    throw new AntelogError('bad-input', `the selector ${JSON.stringify(text)} is wrong: ${parsed.left}`)
  const selector = parsed.right.map((match) => ({
    ...match,
    values: match.values.flatMap((value) => spellingsOf(rows, match.label, value)),
  }))
  checkMatches(rows, selector)
  return selector
}

/** The values of a label that a query means by `given`: itself, or where no row has that, the same number. */
export function spellingsOf(rows: Rows, label: string, given: string): string[] {
  const known = valuesOfLabel(rows, label)
  const same = known.has(given) ? [] : [...known].filter((value) => isSameNumber(value, given))
  return same.length > 0 ? same : [given]
}

function isSameNumber(...texts: [string, string]): boolean {
  // Two long seeds may round to one double.
  if (texts.every((text) => /^\d+$/.test(text))) return BigInt(texts[0]) === BigInt(texts[1])
  return (
    texts.every((text) => DECIMAL.test(text)) &&
    Number(texts[0]) === Number(texts[1]) &&
    Number.isFinite(Number(texts[0]))
  )
}

/** Throws where no row has the label. */
export function valuesOfLabel(rows: Rows, label: string): Set<string> {
  const values = new Set<string>()
  for (const row of [...rows.sources.keys(), ...plannedRows(rows)]) {
    const value = labelOf(row, label)
    if (value !== undefined) values.add(value)
  }
  if (values.size > 0) return values
  throw noSuch('label', label, new Set([...rows.sources.keys()].flatMap(({ labels }) => Object.keys(labels))))
}

export function noSuchMetric(rows: Rows, name: string): AntelogError {
  return noSuch('numeric metric', name, [...rows.metrics, ...countedNames(rows)])
}

function checkMatches(rows: Rows, selector: Selector): void {
  for (const { label, values } of selector) {
    const known = valuesOfLabel(rows, label)
    const stray = values.find((value) => !known.has(value))
    if (stray !== undefined) throw noSuch(label, stray, known)
  }
}

/** An arm that has not started yet is no slip of the pen. */
function plannedRows({ study }: Rows): Row[] {
  const values = new Map()
  return study?.runs.map(({ labels }) => ({ labels, values })) ?? []
}

/** The names of what the ledger counts itself, such as `spent.actions`. */
function countedNames({ dataset, study, metrics }: Rows): string[] {
  const units = study?.plan.phases.flatMap(({ budget }) => Object.keys(budget)) ?? []
  const names = new Set([...BUILT_IN_UNITS, ...units].map((unit) => `spent.${unit}`))
  for (const { values } of dataset.rows)
    for (const name of values.keys()) if (!metrics.has(name)) names.add(name)
  return [...names]
}
