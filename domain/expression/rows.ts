import type { Selector } from './syntax.ts'

export type Labels = Readonly<Record<string, string>>

/** What an expression reads: a run, an episode, or one metric event. */
export interface Row {
  readonly labels: Labels
  /** Null is "recorded as missing". */
  readonly values: ReadonlyMap<string, number | null>
  /** Present on a run, which gives way to its episodes when they are asked for. */
  readonly episodes?: readonly Row[]
  /** Where its run did not complete. */
  readonly cutShort?: { readonly stream: string; readonly failed: boolean }
  /** Stands among episodes for a run that was cut short, so that the run cannot drop out unseen. */
  readonly standsIn?: boolean
}

export interface Group {
  readonly labels: Labels
  readonly rows: readonly Row[]
}

/** A metric's value as an expression sees it. Anything but a number or a truth value is missing. */
export function numberOf(value: unknown): number | null {
  if (typeof value === 'number') return value
  return typeof value === 'boolean' || typeof value === 'bigint' ? Number(value) : null
}

export function labelOf(row: Row, label: string): string | undefined {
  return Object.hasOwn(row.labels, label) ? row.labels[label] : undefined
}

export function episodesOf(rows: readonly Row[]): readonly Row[] {
  return rows.flatMap((row) => {
    if (!row.episodes) return [row]
    const standIn: Row = { labels: row.labels, values: new Map(), cutShort: row.cutShort, standsIn: true }
    return row.cutShort ? [...row.episodes, standIn] : row.episodes
  })
}

/** An exhausted run needs its stand-in only where none of its episodes is among the rows. */
export function withoutSpareStandIns(rows: readonly Row[]): readonly Row[] {
  if (!rows.some((row) => row.standsIn)) return rows
  const present = new Set(rows.filter((row) => !row.standsIn).map((row) => row.cutShort?.stream))
  return rows.filter((row) => !row.standsIn || row.cutShort?.failed || !present.has(row.cutShort?.stream))
}

export function selectRows(rows: readonly Row[], selector: Selector): readonly Row[] {
  return rows.filter((row) =>
    selector.every(({ label, values, negated }) => {
      const value = labelOf(row, label)
      if (value === undefined) return negated || row.standsIn === true
      return values.includes(value) !== negated
    }),
  )
}

/** In the order of each group's first row. With no labels, each row is a group. */
export function groupRows(rows: readonly Row[], by: readonly string[]): Group[] {
  if (by.length === 0) return rows.map((row) => ({ labels: row.labels, rows: [row] }))
  const groups = new Map<string, { labels: Labels; rows: Row[] }>()
  for (const row of rows) {
    const values = by.map((label) => labelOf(row, label) ?? '')
    // A stand-in that lacks a label must not pass for an episode that lacks it.
    const key = JSON.stringify([values, row.standsIn && values.includes('') ? 'stand-ins' : ''])
    const group = groups.get(key)
    if (group) group.rows.push(row)
    else
      groups.set(key, {
        labels: Object.fromEntries(by.map((label, at) => [label, values[at]!])),
        rows: [row],
      })
  }
  return [...groups.values()]
}
