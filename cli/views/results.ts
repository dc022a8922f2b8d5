import type { Comparison, Contrast, Finding } from '../../domain/claim.ts'
import type { Exposure } from '../../domain/exposure.ts'
import type { Labels } from '../../domain/expression/rows.ts'
import type { Check } from '../../domain/gate.ts'
import { describeLabels, shorten } from '../../events/text.ts'
import type { Results } from '../../projections/results.ts'
import type { ResultTable } from '../../projections/tables.ts'
import type { Version } from '../../projections/versions.ts'
import { counted, firstOf, formatCount, formatNumber, indent, section, table } from './format.ts'

const MOST_LISTED = 6
const MOST_EARLIER = 3
const LONGEST_CHANGES = 80

/** `caveat` follows each verdict, since a verdict is what gets quoted. */
export function viewResults(results: Results, caveat = ''): string[][] {
  const { title, tables, verdicts, failures, otherVersions, limits } = results
  return [
    [`${describeVersion(results)}${title ? `: ${title}` : ''}`, ...indent(table(summaryOf(results)))],
    ...tables.map(viewTable),
    section(
      tables.length > 0 ? 'Failed runs, whose values so far count in the tables' : 'Failed runs',
      firstOf(
        failures.map(({ run, error }) => `${run}: ${error}`),
        MOST_LISTED,
      ),
    ),
    ...verdicts.map((finding) => viewFinding(finding, caveat)),
    section(
      'Other versions',
      table(otherVersions.map((other) => [describeVersion(other), describeVerdicts(other.verdicts)])),
    ),
    section(
      'Limits',
      limits.map((limit) => `- ${limit}`),
    ),
  ]
}

export function viewTable({ name, by, columns, rows }: ResultTable): string[] {
  const body = rows.map(({ labels, values }) => [
    ...by.map((label) => labels[label] ?? ''),
    ...values.map(formatNumber),
  ])
  return section(name, table([[...by, ...columns], ...body], by.length))
}

function summaryOf({ from, runs, outcome, exposure }: Results): string[][] {
  const ended = (['completed', 'exhausted', 'failed'] as const).filter((status) => runs[status] > 0)
  const missing = runs.planned - runs.completed - runs.exhausted - runs.failed
  const parts = [
    ...ended.map((status) => `${formatCount(runs[status])} ${status}`),
    ...(missing > 0 ? [`${formatCount(missing)} still to finish`] : []),
  ]
  return [
    ...(from ? [['from', from]] : []),
    ['runs', `${formatCount(runs.planned)} planned: ${parts.join(', ')}`],
    ['seeds', describeExposure(exposure)],
    ['outcome', outcome ?? 'none: the study is not concluded, and supports no claim yet'],
  ]
}

export function describeExposure({ label, earlier }: Exposure): string {
  if (label === 'no held-out seeds') return label
  const met = earlier.map(({ study, seeds }) => `${study} had met ${counted(seeds.length, 'held-out seed')}`)
  return met.length > 0 ? `replication: ${firstOf(met, MOST_EARLIER).join(', ')}` : 'first use in this ledger'
}

function viewFinding(finding: Finding, caveat: string): string[] {
  const { name, verdict, says, test, cause, requires, comparisons, contrasts } = finding
  const why =
    cause ??
    (verdict === 'conditional'
      ? `its test holds; "antelog audit" checks whether it is ${requires.join(', ')}`
      : undefined)
  const statement = says ?? test
  const isInWorking = comparisons.some((comparison) => comparison.test === statement.trim())
  return section(`Claim ${name}: ${verdict.toUpperCase()}${caveat}`, [
    ...(isInWorking ? [] : [statement]),
    ...(why ? [`Because ${why}.`] : []),
    ...comparisons.flatMap((comparison) => viewComparison(comparison)),
    ...table(contrasts.slice(0, 2 * MOST_LISTED).map(viewContrast)),
  ])
}

export function viewCheck(check: Check): string {
  return `${word(check.holds)}: ${check.test}  (${sides(check)})`
}

function sides({ left, right }: Check): string {
  // Rounding must not make two different numbers look the same.
  const format = left !== right && formatNumber(left) === formatNumber(right) ? String : formatNumber
  return `${format(left)} against ${format(right)}`
}

function word(holds: boolean | null): string {
  return holds === null ? 'unknown' : holds ? 'holds' : 'fails'
}

export function viewComparison({ test, total, held, examples }: Comparison): string[] {
  if (total === 1) return [viewCheck(examples[0]!)]
  const listed = total <= MOST_LISTED ? examples : examples.filter(({ holds }) => !holds).slice(0, 3)
  return [
    `holds in ${formatCount(held)} of ${formatCount(total)}: ${test}`,
    ...indent(
      table(listed.map((example) => [describeLabels(example.group), sides(example), word(example.holds)])),
    ),
  ]
}

function viewContrast({ group, level, mean, lower, upper, n }: Contrast): string[] {
  return [
    labelled('interval', group),
    `mean ${formatNumber(mean)}`,
    `${formatNumber(100 * level)}% [${formatNumber(lower)}, ${formatNumber(upper)}]`,
    `n = ${n}`,
  ]
}

function labelled(text: string, group: Labels): string {
  return Object.keys(group).length === 0 ? text : `${text} at ${describeLabels(group)}`
}

/** `forage.3 (quick plan; changed: code, rate=0.2)`. */
export function describeVersion({ id, quick, changes }: Omit<Version, 'verdicts'>): string {
  const notes = [
    ...(quick ? ['quick plan'] : []),
    ...(changes.length > 0 ? [`changed: ${shorten(changes.join(', '), LONGEST_CHANGES)}`] : []),
  ]
  return notes.length > 0 ? `${id} (${notes.join('; ')})` : id
}

/** `8 of 8 runs, 2 failed`. */
export function describeRuns({
  finished,
  planned,
  failed,
}: Record<'finished' | 'planned' | 'failed', number>): string {
  return `${formatCount(finished)} of ${counted(planned, 'run')}${failed > 0 ? `, ${formatCount(failed)} failed` : ''}`
}

export function describeVerdicts(verdicts: Version['verdicts']): string {
  if (!verdicts) return 'not concluded'
  return (
    Object.entries(verdicts)
      .map(([claim, verdict]) => `${claim}: ${verdict}`)
      .join('; ') || 'no claims'
  )
}
