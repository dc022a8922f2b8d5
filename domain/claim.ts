import type { Claim, Evidence, Plan } from '../events/plan.ts'
import { describeLabels } from '../events/text.ts'
import type { Verdict } from '../events/types.ts'
import { type Dataset, datasetOf, evaluate, type Point } from './expression/evaluate.ts'
import { parseChecked } from './expression/parse.ts'
import type { Labels, Row } from './expression/rows.ts'
import type { Check } from './gate.ts'
import type { Interval } from './statistics.ts'
import { type RunTally, rowOf } from './tally.ts'
import { describeUnknownName, nearestOf, type Vocabulary, vocabularyOf } from './vocabulary.ts'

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
  /** The working, which is left out where it would rest on a failed run or an unknown name. */
  readonly comparisons: readonly Comparison[]
  readonly contrasts: readonly Contrast[]
}

const MOST_EXAMPLES = 12

/** Each claim's verdict with its working. `runs` are in plan order, which fixes the order of every sum. */
export function judgeClaims(plan: Pick<Plan, 'claims' | 'phases'>, runs: readonly RunTally[]): Finding[] {
  const dataset = datasetOf(runs.map(rowOf))
  const budgeted = plan.phases.flatMap(({ budget }) => Object.keys(budget))
  const vocabulary = vocabularyOf(runs, budgeted)
  const findings = new Map<string, Finding>()
  for (const claim of plan.claims) findings.set(claim.name, judgeClaim(claim, dataset, vocabulary, findings))
  return [...findings.values()]
}

/** One test that no plan holds, judged as a claim would be. */
export function judgeTest(test: string, runs: readonly RunTally[], budgeted: readonly string[]): Finding {
  const claim = { name: test, test, requires: [] }
  return judgeClaim(claim, datasetOf(runs.map(rowOf)), vocabularyOf(runs, budgeted), new Map())
}

export function verdictsOf(findings: readonly Finding[]): Record<string, Verdict> {
  return Object.fromEntries(findings.map(({ name, verdict }) => [name, verdict]))
}

function judgeClaim(
  claim: Claim,
  dataset: Dataset,
  vocabulary: Vocabulary,
  earlier: ReadonlyMap<string, Finding>,
): Finding {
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
    doubted({ text }, group, cause) {
      gap ??= `${text} ${cause}${Object.keys(group).length > 0 ? ` at ${describeLabels(group)}` : ''}`
    },
    claim(name) {
      const cited = earlier.get(name)!
      for (const evidence of cited.requires) requires.add(evidence)
      if (cited.verdict !== 'inconclusive') return cited.verdict !== 'not supported'
      gap ??= `the claim ${name} is inconclusive`
      return null
    },
    compared(part, group, left, right, holds) {
      const comparison = comparisons.getOrInsert(part, { test: part.text, total: 0, held: 0, examples: [] })
      comparison.total++
      if (holds) comparison.held++
      const alike = holds ? comparison.held : comparison.total - comparison.held
      if (alike <= MOST_EXAMPLES) comparison.examples.push({ test: part.text, group, left, right, holds })
    },
    bounded(part, group, interval, points) {
      if (part.kind === 'aggregate') contrasts.push({ ...interval, of: part.of.text, group, points })
    },
  })

  const flaw = failure ?? describeUnknownName(expression, vocabulary)
  const isUnknown = typeof result !== 'boolean'
  const cause = flaw ?? (isUnknown ? (gap ?? 'it selects no row') : undefined)
  const supported: Verdict = requires.size > 0 ? 'conditional' : 'supported'
  const verdict = cause ? 'inconclusive' : result ? supported : 'not supported'
  return {
    ...claim,
    verdict,
    requires: [...requires],
    cause,
    comparisons: flaw ? [] : [...comparisons.values()],
    contrasts: flaw ? [] : contrasts,
  }
}

function describeGap(name: string, row: Row, { rows, episodeMetrics }: Dataset): string {
  const recorded = new Set(episodeMetrics.values().flatMap((names) => names.values()))
  for (const { values } of rows) for (const known of values.keys()) recorded.add(known)
  return recorded.has(name)
    ? `${name} has no value at ${describeLabels(row.labels)}`
    : `no run recorded ${name} as a number${nearestOf(name, recorded)}`
}
