import * as E from 'fp-ts/lib/Either.js'
import { type Dataset, evaluate, groupBy, type Observer, select } from '../domain/expression/evaluate.ts'
import type { Value } from '../domain/expression/operators.ts'
import { parseChecked, parseSelector } from '../domain/expression/parse.ts'
import type { Group, Labels } from '../domain/expression/rows.ts'
import type { RunTally } from '../domain/tally.ts'
import { metricNamesOf } from '../domain/tally.ts'
import type { Plan, Table } from '../events/plan.ts'

export interface ResultTable {
  readonly name: string
  readonly by: readonly string[]
  readonly columns: readonly string[]
  /** A value is null where it is missing, or where the column reads none of the group's rows. */
  readonly rows: readonly { readonly labels: Labels; readonly values: readonly Value[] }[]
}

const MOST_DEFAULT_COLUMNS = 8

export function computeTable(
  table: Table,
  dataset: Dataset,
  observe?: (row: number, column: number) => Observer,
): ResultTable {
  const { name, by, columns } = table
  const expressions = columns.map(({ value }) => parseChecked(value))
  const rows = rowGroupsOf(table, dataset).map(({ labels, rows }, row) => ({
    labels,
    values: expressions.map(
      (expression, column) => evaluate(expression, dataset, observe?.(row, column), rows) ?? null,
    ),
  }))
  return { name, by, columns: columns.map(({ name }) => name), rows }
}

/** The runs or episodes behind each row of a table. */
export function rowGroupsOf({ by, where }: Table, dataset: Dataset): Group[] {
  const selector = where === undefined ? [] : E.getOrElseW(() => [])(parseSelector(where))
  const chosen = select(dataset, dataset.rows, selector)
  return by.length === 0 ? [{ labels: {}, rows: chosen }] : nested(groupBy(dataset, chosen, by), by)
}

/** Brings together the groups that share the first label, then the second, each in the order of its first row. */
function nested(groups: readonly Group[], by: readonly string[]): Group[] {
  let blocks = [groups]
  for (const label of by)
    blocks = blocks.flatMap((block) => [...Map.groupBy(block, ({ labels }) => labels[label]).values()])
  return blocks.flat()
}

export function expressionsOf(tables: readonly Table[]): string[] {
  return tables.flatMap(({ columns }) => columns.map(({ value }) => value))
}

/** The labels that tell a plan's runs apart, but for the seed. */
export function groupsOf({ phases, conditions }: Plan): string[] {
  return [...(phases.length > 1 ? ['phase'] : []), ...(conditions.length > 0 ? ['condition'] : []), 'arm']
}

/** The plan's tables, or else the means of the first few metrics and units. */
export function tablesOf(plan: Plan, runs: readonly RunTally[]): readonly Table[] {
  if (plan.tables.length > 0) return plan.tables
  const names = metricNamesOf(runs)
  for (const run of runs) for (const [unit, count] of run.spent) if (count > 0) names.add(`spent.${unit}`)
  const columns = [...names].filter((name) => /^[^`]{1,200}$/.test(name)).slice(0, MOST_DEFAULT_COLUMNS)
  const by = groupsOf(plan)
  return columns.length === 0
    ? []
    : [{ name: 'Means', by, columns: columns.map((name) => ({ name, value: `\`${name}\`` })) }]
}
