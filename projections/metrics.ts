import type { Contrast } from '../domain/claim.ts'
import type { Observer } from '../domain/expression/evaluate.ts'
import type { Row } from '../domain/expression/rows.ts'
import { AntelogError } from '../events/errors.ts'
import { type EventName, formatEventName } from '../events/names.ts'
import type { Table } from '../events/plan.ts'
import type { CachedReader } from './cache/reader.ts'
import { noSuch } from './no-such.ts'
import { checkExpression, checkSelector, type Rows, readRows, spellingsOf, valuesOfLabel } from './rows.ts'
import { computeTable, expressionsOf, groupsOf, type ResultTable, rowGroupsOf } from './tables.ts'

export interface MetricsQuery {
  /** Expressions, one for each column. By default, every metric. */
  readonly values?: readonly string[]
  /** By default, planned runs' studies, phases, conditions and arms, and otherwise `run`. With none, there is one row. */
  readonly by?: readonly string[]
  readonly where?: string
  /** Gives each value as a paired difference, `first` less `second`, with its t interval. */
  readonly contrast?: { readonly label: string; readonly first: string; readonly second: string }
  /** The independent unit of a contrast. By default `seed`. */
  readonly over?: readonly string[]
  /** One of the frozen plan's tables, by its name or the start of it, in place of `values`. */
  readonly table?: string
}

export interface MetricsTable extends ResultTable {
  readonly rows: readonly (ResultTable['rows'][number] & {
    /** For each value, the events that it comes from. A count comes from its run up to the event named. */
    readonly events: readonly (readonly EventName[])[]
    /** The paired differences behind each interval. */
    readonly contrasts: readonly Contrast[]
  })[]
  /** Runs among the rows that failed or have not finished. They count with what they have recorded. */
  readonly unsettled: readonly { readonly run: string; readonly status: string }[]
}

export function readMetrics(reader: CachedReader, target?: string, query: MetricsQuery = {}): MetricsTable {
  const rows = readRows(reader, target, ({ study }) =>
    query.table === undefined ? (query.values ?? []) : expressionsOf(study?.plan.tables ?? []),
  )
  const table = query.table === undefined ? tableOf(rows, query) : frozenTable(rows, query.table, query)
  const cells: { events: Set<EventName>; contrasts: Contrast[] }[][] = []
  const read = new Set<string>()
  const observe = (row: number, column: number): Observer => {
    const cell = { events: new Set<EventName>(), contrasts: [] as Contrast[] }
    cells[row] ??= []
    cells[row][column] = cell
    return {
      read(name, source) {
        const { stream, rev } = sourceOf(reader, rows, name, source)
        read.add(stream)
        if (rev !== undefined) cell.events.add(formatEventName(stream, rev))
      },
      bounded(part, group, interval, points) {
        if (part.kind === 'aggregate') cell.contrasts.push({ ...interval, of: part.of.text, group, points })
      },
    }
  }
  const computed = computeTable(table, rows.dataset, observe)
  const groups = rowGroupsOf(table, rows.dataset)
  // The run of an `exec` command stands beside the runs that its script records, and has no metrics of its own.
  const isNoise = (index: number): boolean =>
    computed.rows[index]!.values.every((value) => value === null) &&
    groups[index]!.rows.length > 0 &&
    groups[index]!.rows.every((row) => isCommand(reader, rows.sources.get(row)?.stream))
  return {
    ...computed,
    rows: computed.rows.flatMap((row, index) => {
      if (isNoise(index)) return []
      const contrasts = (cells[index] ?? []).flatMap((cell) => cell.contrasts)
      const keyOf = ({ of, group, level }: Contrast): string => JSON.stringify([of, group, level])
      return {
        ...row,
        events: (cells[index] ?? []).map(({ events }) => [...events]),
        contrasts: [...new Map(contrasts.map((contrast) => [keyOf(contrast), contrast])).values()],
      }
    }),
    unsettled: rows.tallies
      .filter(({ stream, status }) => read.has(stream) && (status === 'failed' || status === 'unfinished'))
      .map(({ stream, status }) => ({ run: stream, status })),
  }
}

function isCommand(reader: CachedReader, stream: string | undefined): boolean {
  if (stream === undefined || reader.head(stream).study !== undefined) return false
  const [started] = reader.events(stream, ['run.started'])
  return started?.data.command !== undefined
}

/** The event that gave a row its value of `name`. A count comes from its run's last event. */
export function sourceOf(
  reader: CachedReader,
  rows: Rows,
  name: string,
  row: Row,
): { stream: string; rev?: number } {
  const { stream, tally } = rows.sources.get(row) ?? { stream: row.cutShort!.stream }
  if (rows.metrics.has(name)) return { stream, rev: tally?.metrics.get(name)?.rev }
  return { stream, rev: reader.head(stream).length - 1 }
}

function tableOf(rows: Rows, { values, where, contrast, over = ['seed'], ...query }: MetricsQuery): Table {
  const by =
    query.by ??
    defaultGroupsOf(rows, contrast !== undefined).filter(
      (label) => !contrast || ![contrast.label, ...over].includes(label),
    )
  checkGroups(rows, by)
  const selector = respelled(rows, where)
  const names = values?.length ? values : [...rows.metrics].filter((name) => !name.includes('`'))
  const columns = names.flatMap((name) => {
    const { text } = checkExpression(rows, name)
    if (!contrast) return [{ name, value: text }]
    const side = (value: string): string =>
      `(${text})[${contrast.label}=${anyOf(spellingsOf(rows, contrast.label, value))}]`
    const paired = `${side(contrast.first)} - ${side(contrast.second)} by ${over.join(', ')}`
    checkExpression(rows, `mean(${paired})`)
    return [
      { name, value: `mean(${paired})` },
      { name: 'lower 95%', value: `lower(${paired})` },
      { name: 'upper 95%', value: `upper(${paired})` },
      { name: 'n', value: `count(${paired})` },
    ]
  })
  const name = contrast
    ? `${contrast.first} minus ${contrast.second}, paired by ${over.join(', ')}`
    : 'Means of last values'
  return { name, by, where: selector, columns }
}

function defaultGroupsOf({ study, tallies }: Rows, isContrast: boolean): string[] {
  if (study) return groupsOf(study.plan)
  const has = (label: string): boolean => tallies.some(({ labels }) => Object.hasOwn(labels, label))
  if (has('study') && tallies.every(({ labels }) => labels.study))
    return ['study', 'phase', 'condition', 'arm'].filter(has)
  // One run holds no pair.
  return isContrast ? [] : ['run']
}

function frozenTable(rows: Rows, wanted: string, { values, contrast, by, where }: MetricsQuery): Table {
  if (values?.length || contrast)
    throw new AntelogError('bad-input', 'a frozen table has its own columns: give no values and no contrast')
  const tables = rows.study?.plan.tables ?? []
  const table =
    tables.find(({ name }) => name === wanted) ??
    tables.find(({ name }) => name.toLowerCase().startsWith(wanted.toLowerCase()))
  const names = tables.map(({ name }) => name)
  if (!table) throw noSuch('table', wanted, names)
  checkGroups(rows, by ?? [])
  const selectors = [table.where, respelled(rows, where)].filter((selector) => selector !== undefined)
  return { ...table, by: by ?? table.by, where: selectors.join(', ') || undefined }
}

/** A query's selector as a plan would have to write it, with each number spelled as its label has it. */
function respelled(rows: Rows, where: string | undefined): string | undefined {
  const matches = checkSelector(rows, where).map(
    ({ label, negated, values }) => `\`${label}\`${negated ? '!=' : '='}${anyOf(values)}`,
  )
  return matches.join(', ') || undefined
}

function anyOf(values: readonly string[]): string {
  return values.map(quote).join('|')
}

function checkGroups(rows: Rows, by: readonly string[]): void {
  if (rows.streams.length > 0) for (const label of by) valuesOfLabel(rows, label)
}

export function quote(value: string): string {
  if (/^[\p{L}\p{N}_-]+$/u.test(value)) return value
  return value.includes("'") ? `"${value}"` : `'${value}'`
}
