import { type Interval, mean, tInterval } from '../statistics.ts'
import { counterpartsOf } from './counterparts.ts'
import { atLeast, calculate, compare, summarize, type Value } from './operators.ts'
import {
  episodesOf,
  type Group,
  groupRows,
  type Labels,
  labelOf,
  type Row,
  selectRows,
  withoutSpareStandIns,
} from './rows.ts'
import { childrenOf, type Expression, isTest, type Match, partsOf, type Selector } from './syntax.ts'

/** The rows that expressions are asked about, with what is true of them all. */
export interface Dataset {
  readonly rows: readonly Row[]
  /** In a sparse set, such as metric events, a row that does not name a metric is passed over, not missing. */
  readonly sparse: boolean
  readonly runLabels: ReadonlySet<string>
  /** By phase: the names that some episode has, and no run of that phase. */
  readonly episodeMetrics: ReadonlyMap<string | undefined, ReadonlySet<string>>
}

export interface Point {
  readonly labels: Labels
  readonly value: number
}

/** Told of the working, so that a report can show it. `group` holds the labels of the enclosing groups. */
export interface Observer {
  compared?(part: Expression, group: Labels, left: Value, right: Value, holds: boolean | null): void
  bounded?(part: Expression, group: Labels, interval: Interval, points: readonly Point[]): void
  missed?(name: string, row: Row): void
  /** A result is missing for another cause than a missing metric. */
  doubted?(part: Expression, group: Labels, cause: string): void
  read?(name: string, row: Row, part: Expression, group: Labels): void
  claim?(name: string): boolean | null
}

interface Scope {
  readonly dataset: Dataset
  readonly observer: Observer
  readonly rows: readonly Row[]
  readonly group: Labels
  readonly fallback: number | null
}

/** The result where no row is selected. A group with this result is left out, unlike a missing one. */
const EMPTY = undefined
type Result = Value | typeof EMPTY

export function datasetOf(rows: readonly Row[], sparse = false): Dataset {
  const runLabels = new Set<string>()
  const inEpisodes = new Set<string>()
  for (const row of rows) {
    for (const label of Object.keys(row.labels)) runLabels.add(label)
    for (const episode of row.episodes ?? []) for (const name of episode.values.keys()) inEpisodes.add(name)
  }
  const episodeMetrics = new Map<string | undefined, Set<string>>()
  for (const { labels, values } of rows) {
    const names = episodeMetrics.getOrInsertComputed(labels.phase, () => new Set(inEpisodes))
    if (names.size > 0) for (const name of values.keys()) names.delete(name)
  }
  return { rows, sparse, runLabels, episodeMetrics }
}

/** Gives undefined where the expression selects none of `rows`. */
export function evaluate(
  expression: Expression,
  dataset: Dataset,
  observer: Observer = {},
  rows = dataset.rows,
): Result {
  return resultOf(expression, { dataset, observer, rows, group: {}, fallback: null })
}

export function select(dataset: Dataset, rows: readonly Row[], selector: Selector): readonly Row[] {
  const wantsEpisodes = selector.some(({ label }) => !dataset.runLabels.has(label))
  return selectRows(wantsEpisodes ? episodesOf(rows) : rows, selector)
}

export function groupBy(dataset: Dataset, rows: readonly Row[], by: readonly string[]): Group[] {
  return groupRows(withoutSpareStandIns(rowsToGroup(dataset, rows, by)), by)
}

function rowsToGroup(dataset: Dataset, rows: readonly Row[], by: readonly string[]): readonly Row[] {
  return by.some((label) => !dataset.runLabels.has(label)) ? episodesOf(rows) : rows
}

function resultOf(part: Expression, scope: Scope): Result {
  switch (part.kind) {
    case 'number':
      return part.value
    case 'value':
      return meanOf(part, scope)
    case 'claim':
      return scope.observer.claim?.(part.name) ?? null
    case 'select':
      return resultOf(part.of, { ...scope, rows: select(scope.dataset, scope.rows, part.selector) })
    case 'counterpart': {
      const [{ label, values }] = part.selector as [Match]
      const rows = scope.dataset.runLabels.has(label) ? scope.rows : episodesOf(scope.rows)
      const counterparts = counterpartsOf(scope.dataset.rows, withoutSpareStandIns(rows), {
        [label]: values[0]!,
      })
      return counterparts
        ? resultOf(part.of, { ...scope, rows: counterparts })
        : doubt(part, scope, 'lacks a counterpart')
    }
    case 'fallback':
      return resultOf(part.of, { ...scope, fallback: part.value })
    case 'aggregate':
      return aggregate(part, scope)
    case 'arithmetic':
    case 'compare':
    case 'logic':
      return combine(part, scope)
    default: {
      const inner = resultOf(part.of, scope)
      if (inner === EMPTY || inner === null) return inner
      if (part.kind === 'not') return !inner
      return part.kind === 'negate' ? -inner : Math[part.kind](Number(inner))
    }
  }
}

function meanOf(part: Extract<Expression, { kind: 'value' }>, scope: Scope): Result {
  const { name } = part
  const { dataset, observer, rows, group, fallback } = scope
  const numbers: number[] = []
  let isMissing = false
  for (const row of withoutSpareStandIns(rowsReadBy(part, dataset, rows))) {
    if (dataset.sparse && !row.values.has(name)) continue
    observer.read?.(name, row, part, group)
    // What was never charged was not spent, while a metric that was never recorded is missing.
    const value = row.values.get(name) ?? (name.startsWith('spent.') ? 0 : fallback)
    if (value !== null) numbers.push(value)
    else {
      isMissing = true
      observer.missed?.(name, row)
    }
  }
  if (isMissing) return null
  if (numbers.length > 0) return mean(numbers)
  return dataset.sparse && fallback !== null ? fallback : EMPTY
}

function combine(part: Extract<Expression, { left: unknown }>, scope: Scope): Result {
  const [first, second] = [resultOf(part.left, scope), resultOf(part.right, scope)]
  const lacksLeft = first === EMPTY && (second === EMPTY || isConstant(part.right))
  if (lacksLeft || (second === EMPTY && isConstant(part.left))) return EMPTY
  // One side with rows and the other without is a broken pair, which must not be passed over.
  const left = first === EMPTY ? doubt(part.left, scope, 'selects no row') : first
  const right = second === EMPTY ? doubt(part.right, scope, 'selects no row') : second
  if (part.kind === 'arithmetic') return calculate(part.operator, left, right)
  if (part.kind === 'logic') return atLeast(part.operator === 'and' ? 2 : 1, [left, right])
  const holds = compare(part.operator, left, right)
  if (holds === null && left !== null && right !== null) doubt(part, scope, 'compares NaN')
  scope.observer.compared?.(part, scope.group, left, right, holds)
  return holds
}

function aggregate(part: Extract<Expression, { kind: 'aggregate' }>, scope: Scope): Result {
  const { dataset, observer } = scope
  const rows = part.by.length === 0 ? rowsReadBy(part.of, dataset, scope.rows) : scope.rows
  const groups = groupRows(rowsToGroup(dataset, rows, part.by), part.by)
  const resultsOf = (some: readonly Group[]): (Group & { value: Value })[] =>
    some.flatMap((group) => {
      const value = resultOf(part.of, {
        ...scope,
        rows: group.rows,
        group: { ...scope.group, ...group.labels },
      })
      return value === EMPTY ? [] : [{ ...group, value }]
    })
  // A stand-in counts only for a run that gave no result, which is known once the other groups are done.
  const isStandIn = ({ rows }: Group): boolean => rows.every((row) => row.standsIn)
  const real = resultsOf(groups.filter((group) => !isStandIn(group)))
  const standIns = groups.filter(isStandIn)
  const needed = new Set(
    standIns.length > 0 ? withoutSpareStandIns([...real, ...standIns].flatMap(({ rows }) => rows)) : [],
  )
  const results = [...real, ...resultsOf(standIns.filter(({ rows }) => rows.some((row) => needed.has(row))))]
  const values = results.map(({ value }) => value)
  if (values.length === 0) return EMPTY
  if (part.name === 'count' && !isTest(part.of)) return values.filter((value) => value !== null).length
  const isSpread = part.name === 'sd' || part.name === 'lower' || part.name === 'upper'
  if (isSpread && values.length < 2) return doubt(part, scope, 'needs two groups, and has one')
  if (part.name !== 'lower' && part.name !== 'upper') return summarize(part.name, values, part.amount)

  // Rows that lack the label, such as a run of all its seeds together, are not one more independent unit.
  const lacking = part.by.find((label) => results.some(({ rows }) => labelOf(rows[0]!, label) === undefined))
  if (values.includes(null)) return null
  if (lacking) return doubt(part, scope, `reads rows that have no ${lacking}`)
  const interval = tInterval(values.map(Number), part.amount)!
  observer.bounded?.(
    part,
    scope.group,
    interval,
    results.map(({ labels, value }) => ({ labels, value: Number(value) })),
  )
  return interval[part.name]
}

function doubt(part: Expression, { observer, group }: Scope, cause: string): null {
  observer.doubted?.(part, group, cause)
  return null
}

function isConstant(part: Expression): boolean {
  return partsOf(part).every(({ kind }) => kind !== 'value' && kind !== 'claim')
}

/** `rows`, with its episodes in place of each run of a phase in which `part` reads episodes. */
function rowsReadBy(part: Expression, dataset: Dataset, rows: readonly Row[]): readonly Row[] {
  const phases = [...dataset.episodeMetrics.keys()].filter((phase) => readsEpisodes(part, dataset, phase))
  if (phases.length === 0) return rows
  return rows.flatMap((row) => (phases.includes(row.labels.phase) ? episodesOf([row]) : row))
}

/** An inner aggregate chooses its own rows, so it is not looked into. */
function readsEpisodes(part: Expression, dataset: Dataset, phase: string | undefined): boolean {
  if (part.kind === 'value') return dataset.episodeMetrics.get(phase)!.has(part.name)
  if (part.kind === 'aggregate') return false
  const selectsEpisodes =
    'selector' in part &&
    part.of.kind !== 'aggregate' &&
    part.selector.some(({ label }) => !dataset.runLabels.has(label))
  return selectsEpisodes || childrenOf(part).some((child) => readsEpisodes(child, dataset, phase))
}
