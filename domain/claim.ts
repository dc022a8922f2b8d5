import { nearName } from '../events/names.ts'
import type { Claim, Evidence, Plan } from '../events/plan.ts'
import type { Verdict } from '../events/types.ts'
import { type Dataset, datasetOf, evaluate, type Point } from './expression/evaluate.ts'
import { parseChecked } from './expression/parse.ts'
import type { Labels, Row } from './expression/rows.ts'
import { type Expression, partsOf } from './expression/syntax.ts'
import type { Check } from './gate.ts'
import type { Interval } from './statistics.ts'
import { type RunTally, rowOf } from './tally.ts'

/** One comparison of a claim, over all the groups in which it was made. */
export interface Comparison {
  readonly test: string
  total: number
  held: number
  /** The first few that held and the first few that did not. */
  readonly examples: (Check & { readonly group: Labels })[]
}

export interface Contrast extends Interval {
  readonly of: string
  readonly group: Labels
  readonly points: readonly Point[]
}

export interface Finding {
  readonly name: string
  readonly test: string
  readonly says?: string
  readonly verdict: Verdict
  /** Its own, and that of the claims which it cites. */
  readonly requires: readonly Evidence[]
  /** Why it is inconclusive. */
  readonly cause?: string
  /** Units that it reads as 0 since no run was charged them, each with a near name that was charged. */
  readonly slips?: Readonly<Record<string, string>>
  readonly comparisons: readonly Comparison[]
  readonly contrasts: readonly Contrast[]
}

const MOST_EXAMPLES = 12

/** Each claim's verdict with its working. `runs` are in plan order, which fixes the order of every sum. */
export function judgeClaims(plan: Pick<Plan, 'claims'>, runs: readonly RunTally[]): Finding[] {
  const dataset = datasetOf(runs.map(rowOf))
  const findings = new Map<string, Finding>()
  for (const claim of plan.claims) findings.set(claim.name, judgeClaim(claim, dataset, findings))
  return [...findings.values()]
}

export function verdictsOf(findings: readonly Finding[]): Record<string, Verdict> {
  return Object.fromEntries(findings.map(({ name, verdict }) => [name, verdict]))
}

function judgeClaim(claim: Claim, dataset: Dataset, earlier: ReadonlyMap<string, Finding>): Finding {
  const requires = new Set(claim.requires)
  const comparisons = new Map<object, Comparison>()
  const contrasts: Contrast[] = []
  let failure: string | undefined
  let gap: string | undefined

  const expression = parseChecked(claim.test)
  const result = evaluate(expression, dataset, {
    read(_name, { cutShort }) {
      if (cutShort?.failed) failure ??= `${cutShort.stream} failed`
    },
    missed(name, row) {
      gap ??= describeGap(name, row, dataset)
    },
    claim(name) {
      const cited = earlier.get(name)!
      for (const evidence of cited.requires) requires.add(evidence)
      if (cited.verdict !== 'inconclusive') return cited.verdict !== 'not supported'
      gap ??= `the claim ${name} is inconclusive`
      return null
    },
    compared(part, group, left, right, holds) {
      const comparison = comparisons.get(part) ?? { test: part.text, total: 0, held: 0, examples: [] }
      comparisons.set(part, comparison)
      comparison.total++
      if (holds) comparison.held++
      const alike = holds ? comparison.held : comparison.total - comparison.held
      if (alike <= MOST_EXAMPLES) comparison.examples.push({ test: part.text, group, left, right, holds })
    },
    bounded(part, group, interval, points) {
      if (part.kind === 'aggregate') contrasts.push({ ...interval, of: part.of.text, group, points })
    },
  })

  const isUnknown = typeof result !== 'boolean'
  const cause =
    failure ?? (isUnknown ? (gap ?? 'it compares NaN, no rows, a broken pair or too few groups') : undefined)
  const supported: Verdict = requires.size > 0 ? 'conditional' : 'supported'
  const verdict = cause ? 'inconclusive' : result ? supported : 'not supported'
  return {
    ...claim,
    verdict,
    requires: [...requires],
    cause,
    slips: slipsOf(expression, dataset),
    comparisons: [...comparisons.values()],
    contrasts,
  }
}

function namesIn({ rows, episodeMetrics }: Dataset): Set<string> {
  const names = new Set(episodeMetrics)
  for (const { values } of rows) for (const name of values.keys()) names.add(name)
  return names
}

/** A mistyped unit is not missing, as a mistyped metric is, so a claim could hold by it unnoticed. */
function slipsOf(expression: Expression, dataset: Dataset): Finding['slips'] {
  const unitsOf = (names: Iterable<string>): string[] =>
    [...names].filter((name) => name.startsWith('spent.')).map((name) => name.slice('spent.'.length))
  const read = unitsOf(partsOf(expression).flatMap((part) => (part.kind === 'value' ? [part.name] : [])))
  if (read.length === 0) return undefined
  const charged = unitsOf(namesIn(dataset))
  const slips = read.flatMap((unit) => {
    const near = nearName(unit, charged)
    return near === undefined || near === unit ? [] : [[unit, near] as const]
  })
  return slips.length > 0 ? Object.fromEntries(slips) : undefined
}

function describeGap(name: string, row: Row, dataset: Dataset): string {
  const recorded = namesIn(dataset)
  if (recorded.has(name)) return `${name} has no value at ${describeLabels(row.labels)}`
  const near = nearName(name, [...recorded])
  return `no run recorded ${name}${near === undefined ? '' : `; the nearest name is ${near}`}`
}

export function describeLabels(labels: Labels): string {
  return Object.entries(labels)
    .map(([label, value]) => `${label}=${value}`)
    .join(', ')
}
