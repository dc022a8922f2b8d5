import { episodesOf, type Labels, type Row } from './rows.ts'

const indexes = new WeakMap<readonly Row[], ReadonlyMap<string, Row>>()

/**
 * For each of `rows`, the run or episode of `all` that has its labels but for those `changed`.
 * Gives undefined where one has none, since a broken pair must not be passed over.
 */
export function counterpartsOf(
  all: readonly Row[],
  rows: readonly Row[],
  changed: Labels,
): Row[] | undefined {
  const index = indexOf(all)
  const counterparts = new Set<Row>()
  for (const row of rows) {
    const counterpart = row.standsIn ? row : index.get(keyOf({ ...row.labels, ...changed }))
    if (!counterpart) return undefined
    counterparts.add(counterpart)
  }
  return [...counterparts]
}

function indexOf(all: readonly Row[]): ReadonlyMap<string, Row> {
  return indexes.getOrInsertComputed(
    all,
    () => new Map([...episodesOf(all), ...all].map((row) => [keyOf(row.labels), row])),
  )
}

function keyOf(labels: Labels): string {
  return JSON.stringify(labels, Object.keys(labels).sort())
}
