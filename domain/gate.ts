import * as E from 'fp-ts/lib/Either.js'
import { parseEventName } from '../events/names.ts'
import type { Plan } from '../events/plan.ts'
import type { DataOf } from '../events/types.ts'
import { datasetOf, evaluate } from './expression/evaluate.ts'
import { parseChecked } from './expression/parse.ts'
import { numberOf, type Row } from './expression/rows.ts'
import { type Expression, partsOf } from './expression/syntax.ts'
import { RULE, type Violation } from './ruling.ts'

/** A plan's frozen gates, parsed. */
export interface Gates {
  readonly byLineage: ReadonlyMap<string, Expression>
  /** The metrics that they read. */
  readonly reads: ReadonlySet<string>
}

/** What a planned run's decisions may cite. Only metrics that a gate reads are kept, to bound memory. */
export interface Citable {
  readonly stream: string
  readonly rows: Map<number, Row>
  readonly worldSide: Set<number>
}

export interface Check {
  readonly test: string
  readonly left: number | boolean | null
  readonly right: number | boolean | null
  readonly holds: boolean | null
}

export interface Judgement {
  readonly passes: boolean
  readonly checks: readonly Check[]
}

const gatesByPlan = new WeakMap<Plan, Gates>()

export function gatesOf(plan: Plan): Gates {
  return gatesByPlan.getOrInsertComputed(plan, parseGates)
}

function parseGates(plan: Plan): Gates {
  const byLineage = new Map(
    Object.entries(plan.gates).map(([lineage, text]) => [lineage, parseChecked(text)]),
  )
  const parts = [...byLineage.values()].flatMap(partsOf)
  return {
    byLineage,
    reads: new Set(parts.flatMap((part) => (part.kind === 'value' ? [part.name] : []))),
  }
}

export function noteMetric(
  citable: Citable,
  gates: Gates,
  { values, world }: DataOf<'metric'>,
  rev: number,
): void {
  if (gates.byLineage.size === 0) return
  if (world !== undefined) return void citable.worldSide.add(rev)
  const read = Object.entries(values).filter(([name, value]) => gates.reads.has(name) && value !== undefined)
  if (read.length === 0) return
  citable.rows.set(rev, { labels: {}, values: new Map(read.map(([name, value]) => [name, numberOf(value)])) })
}

/** What `gate` says of the evidence that a decision at `rev` cites. */
export function applyGate(
  gate: Expression,
  citable: Citable,
  evidence: unknown,
  rev: number,
): E.Either<Violation, Judgement> {
  const refuse = (rule: number, cause: string): E.Either<Violation, never> => E.left({ rule, cause })
  if (!Array.isArray(evidence))
    return refuse(RULE.lineage, 'under a frozen gate, evidence is a list of event names')
  const rows = new Map<number, Row>()
  for (const cited of evidence) {
    const name = parseEventName(cited)
    if (name && name.stream !== citable.stream) {
      return refuse(RULE.heldOut, `its evidence ${cited} is from another run, which a gate may not read`)
    }
    if (!name || name.rev >= rev) return refuse(RULE.lineage, `its evidence ${cited} is not an earlier event`)
    if (citable.worldSide.has(name.rev))
      return refuse(RULE.heldOut, `its evidence ${cited} is a world-side metric`)
    const row = citable.rows.get(name.rev)
    if (row) rows.set(name.rev, row)
  }
  const checks: Check[] = []
  const result = evaluate(gate, datasetOf([...rows.values()], true), {
    compared: ({ text }, _group, left, right, holds) => checks.push({ test: text, left, right, holds }),
  })
  return E.right({ passes: result === true, checks })
}

/** The reason names the tests and not their numbers, so that it stays the same within a tolerance. */
export function reasonOf({ passes, checks }: Judgement): string {
  if (passes) return 'passed the gate'
  const failed = new Set(checks.filter(({ holds }) => holds !== true).map(({ test }) => test))
  return failed.size > 0 ? `failed ${[...failed].join('; ')}` : 'failed the gate'
}
