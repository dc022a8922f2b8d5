import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import { checkPlan } from '../domain/plan.ts'
import { encodeValue } from '../events/encode.ts'
import { Cost, noSuchField, Values } from '../events/fields.ts'
import { formatPath, type Path } from '../events/path.ts'
import { Plan } from '../events/plan.ts'
import { preview, validate } from '../events/validate.ts'
import { planError } from './plan-error.ts'
import { checkSlips } from './plan-slips.ts'

type Fields = Readonly<Record<string, unknown>>

const WRITTEN_FIELDS = [
  ...Object.keys({ ...Plan.required, ...Plan.optional }),
  'budget',
  'sealed',
  'worlds',
  'check',
]
const DEFAULT_NAMESPACE = 'heldout'
const DEFAULT_TIMEOUT_SECONDS = 600

/**
 * A plan as its author wrote it, turned into its frozen form and checked. What is wrong or unknown is carried
 * over as it is, for the codec to name.
 */
export function frozenPlanOf(written: Fields): Plan {
  const { budget = {}, sealed = false, ...plan } = definedOf(written)
  const stray = Object.keys(plan).find((field) => !WRITTEN_FIELDS.includes(field))
  if (stray !== undefined) throw planError(stray, noSuchField(stray, WRITTEN_FIELDS))
  if (typeof plan.seeds !== 'object')
    throw planError(
      'seeds',
      `expected a list such as range(20), or lists by name, got ${preview(plan.seeds)}`,
    )
  const seeds = mapFields(
    Array.isArray(plan.seeds) ? { [DEFAULT_NAMESPACE]: plan.seeds } : plan.seeds,
    ['seeds'],
    seedsOf,
  )
  const namespaces = Object.keys(seeds)
  if (namespaces.length > 1 && plan.heldOut === undefined) {
    throw planError(
      'heldOut',
      `with several seed namespaces, list those that are held out (of ${namespaces.join(', ')})`,
    )
  }
  const shared = validate(Cost, budget)
  if (E.isLeft(shared))
    throw planError(
      formatPath(['budget', ...(shared.left.field ? [shared.left.field] : [])]),
      shared.left.cause,
    )

  encodeValue({ params: plan.params })

  const conditions = plan.conditions ?? []
  const phases = listOf(
    plan.phases ?? Object.fromEntries(namespaces.map((name) => [name, {}])),
    ['phases'],
    (phase, name) => {
      const { inputs = {}, ...rest } = fieldsOf(phase, ['phases', name])
      const path = ['phases', name, 'inputs']
      return {
        ...{
          seeds: namespaces.length === 1 ? namespaces[0] : name,
          arms: plan.arms,
          conditions,
          together: false,
          sealed,
          budget,
        },
        ...rest,
        inputs: mapFields(inputs, path, (input, output) => ({
          match: [],
          ...fieldsOf(input, [...path, output]),
        })),
      }
    },
  )
  const claims = listOf(plan.claims ?? {}, ['claims'], (claim, name) => ({
    requires: [],
    ...(typeof claim === 'string' ? { test: claim } : fieldsOf(claim, ['claims', name])),
  }))
  const tables = listOf(plan.tables ?? {}, ['tables'], (table, name) => {
    const { columns, ...rest } = fieldsOf(table, ['tables', name])
    return { ...rest, columns: listOf(columns, ['tables', name, 'columns'], (value) => ({ value })) }
  })
  const defaults = {
    heldOut: namespaces,
    privileged: [],
    params: {},
    files: {},
    gates: {},
    tolerances: {},
    limits: [],
    quick: false,
  }
  const checked = pipe(
    validate(Plan, {
      ...defaults,
      timeoutSeconds: DEFAULT_TIMEOUT_SECONDS,
      ...plan,
      conditions,
      seeds,
      phases,
      claims,
      tables,
    }),
    E.chainW(checkPlan),
    E.getOrElseW(({ field, cause }) => {
      throw planError(field, cause)
    }),
  )
  checkSlips(checked, shared.right)
  return checked
}

export function fieldsOf(value: unknown, path: Path): Fields {
  if (Values.is(value)) return definedOf(value)
  throw planError(formatPath(path), `expected an object, got ${preview(value)}`)
}

export function mapFields<Mapped>(
  value: unknown,
  path: Path,
  map: (field: unknown, name: string) => Mapped,
): Record<string, Mapped> {
  return Object.fromEntries(
    Object.entries(fieldsOf(value, path)).map(([name, field]) => [name, map(field, name)]),
  )
}

/** Canonical JSON sorts keys, so an object whose order matters is frozen as a list. */
function listOf(value: unknown, path: Path, map: (field: unknown, name: string) => Fields): Fields[] {
  return Object.entries(mapFields(value, path, map)).map(([name, fields]) => ({ ...fields, name }))
}

/** A number past 2^53 - 1 has lost digits already, so it is left for the codec to refuse. */
function seedsOf(seeds: unknown): unknown {
  if (!Array.isArray(seeds)) return seeds
  return Array.from(seeds, (seed) =>
    typeof seed === 'bigint' || Number.isSafeInteger(seed) ? `${seed}` : seed,
  )
}

function definedOf(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined))
}
