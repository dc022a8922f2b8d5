import { isMarked, MARK } from '../events/marks.ts'
import { formatPath, type Path } from '../events/path.ts'
import type { Tolerance } from '../events/plan.ts'

export interface Difference {
  readonly field: string
  readonly recorded: unknown
  readonly other: unknown
}

export type Tolerances = Readonly<Record<string, Tolerance>>

/** The fields of an event that hold measurements. Decisions, costs and structure are always exact. */
const TOLERANT_FIELDS: readonly unknown[] = ['values', 'consequence', 'action', 'executed', 'state', 'value']

/** Each field in which two events' decoded data differ by more than its tolerance, in canonical order. */
export function* differences(
  recorded: unknown,
  other: unknown,
  tolerances: Tolerances = {},
  path: Path = [],
): Generator<Difference> {
  if (Object.is(recorded, other)) return
  const [ours, theirs] = [membersOf(recorded), membersOf(other)]
  if (ours && theirs && ours.kind === theirs.kind) {
    for (const key of keysOf(ours, theirs)) {
      yield* differences(ours.get(key), theirs.get(key), tolerances, [...path, key])
    }
  } else if (!isTolerated(recorded, other, tolerances, path)) {
    yield { field: formatPath(path), recorded, other }
  }
}

/** Both bounds must hold, so there is no exemption near zero. */
function isWithin(a: number, b: number, { absolute, relative }: Tolerance): boolean {
  const gap = Math.abs(a - b)
  return gap <= absolute && gap <= relative * Math.max(Math.abs(a), Math.abs(b))
}

function isTolerated(a: unknown, b: unknown, tolerances: Tolerances, path: Path): boolean {
  if (typeof a !== 'number' || typeof b !== 'number' || !TOLERANT_FIELDS.includes(path[0])) return false
  return Object.entries(tolerances).some(
    ([field, tolerance]) => names(field, path) && isWithin(a, b, tolerance),
  )
}

/** A tolerance names a metric, or a path in which `*` stands for one key or index. It covers what lies below. */
function names(field: string, path: Path): boolean {
  if (path[0] === 'values' && path[1] === field) return true
  const parts = field.split('.')
  return (
    parts.length <= path.length && parts.every((part, index) => part === '*' || part === `${path[index]}`)
  )
}

interface Members {
  readonly kind: string
  readonly keys: Iterable<string | number>
  readonly length?: number
  get(key: string | number): unknown
}

function membersOf(value: unknown): Members | undefined {
  if (typeof value !== 'object' || value === null) return undefined
  if (isMarked(value)) {
    const plain = value[MARK] === 'shaped' ? { data: value.data, shape: value.shape } : { hash: value.hash }
    return { ...membersOf(plain)!, kind: value[MARK] }
  }
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    const list = value as unknown[]
    return {
      kind: list.constructor.name,
      keys: list.keys(),
      length: list.length,
      get: (index) => list[index as number],
    }
  }
  const fields = new Map<string | number, unknown>(Object.entries(value))
  return { kind: 'object', keys: fields.keys(), get: (key) => fields.get(key) }
}

function keysOf(ours: Members, theirs: Members): Iterable<string | number> {
  if (ours.length === undefined) return [...new Set([...ours.keys, ...theirs.keys])].sort()
  return ours.length >= theirs.length! ? ours.keys : theirs.keys
}
