import type { Decision } from '../../projections/lineage/decision.ts'
import type { Candidate, Incumbent, Rollback } from '../../projections/lineage/family.ts'
import type { Lineage, LineCost, Rejections, Twins } from '../../projections/lineage/queries.ts'
import { counted, formatCount, formatNumber, section, table } from './format.ts'
import { viewCheck } from './results.ts'
import { viewValue } from './value.ts'

/**
 * Each candidate stands under its first parent. The child with the most descendants stays in its parent's column,
 * so that the indent grows with the logarithm of the size, and not with the depth.
 */
export function* viewTree({ of, candidates, rollbacks, incumbents }: Lineage): Generator<string> {
  if (candidates.length === 0)
    yield `There is no ${of.length > 1 ? 'common ancestor of' : 'candidate in'} ${of.join(' and ')}.`
  const sizes = new Map(candidates.map(({ id }) => [id, 1]))
  const holderOf = ({ parents }: Candidate): string | undefined => parents.find((parent) => sizes.has(parent))
  const children = Map.groupBy(candidates, holderOf)
  for (const candidate of candidates.toReversed()) {
    const holder = holderOf(candidate)
    if (holder !== undefined) sizes.set(holder, sizes.get(holder)! + sizes.get(candidate.id)!)
  }
  const returns = new Map<string | null, Rollback[]>()
  for (const rollback of rollbacks)
    for (const id of new Set([rollback.from, rollback.to])) returns.getOrInsert(id, []).push(rollback)
  const reigning = new Set(incumbents.map(({ id }) => id))

  for (const [index, root] of (children.get(undefined) ?? []).entries()) {
    if (index > 0) yield ''
    const stack = [{ candidate: root, lead: '', margin: '' }]
    for (let top = stack.pop(); top; top = stack.pop()) {
      const { candidate, lead, margin } = top
      const own = children.get(candidate.id) ?? []
      yield lead + headOf(candidate, holderOf(candidate), reigning.has(candidate.id))
      const notes = [
        ...candidate.decisions.flatMap(viewDecision),
        ...viewReturns(candidate, returns.get(candidate.id)),
      ]
      for (const note of notes) yield `${margin}${own.length > 0 ? '│' : ' '}   ${note}`
      if (own.length === 0) continue
      const heir = own.reduce((best, child) => (sizes.get(child.id)! >= sizes.get(best.id)! ? child : best))
      stack.push({ candidate: heir, lead: margin, margin })
      for (const child of own.toReversed())
        if (child !== heir) stack.push({ candidate: child, lead: `${margin}├─`, margin: `${margin}│ ` })
    }
  }
}

function headOf(
  { id, status, lineage, parents }: Candidate,
  holder: string | undefined,
  isIncumbent: boolean,
): string {
  const others = parents.filter((parent) => parent !== holder)
  const facts = [
    status,
    ...(isIncumbent ? ['incumbent'] : []),
    ...(holder === undefined ? [`lineage ${lineage}`] : []),
    ...(others.length > 0 ? [`${holder === undefined ? 'from' : 'also from'} ${others.join(', ')}`] : []),
  ]
  return `${status === 'rejected' ? '○' : '●'} ${id}  ${facts.join(', ')}`
}

function viewDecision({ event, type, reason, evidence, cited, gate, checks }: Decision): string[] {
  const isAllCited = cited.length === [evidence].flat().length
  return [
    `${type} ${revOf(event)}${because(reason)}`,
    ...(evidence === undefined || isAllCited ? [] : [`  evidence: ${viewValue(evidence)}`]),
    ...cited.map(
      ({ event, values }) =>
        `  evidence ${revOf(event)}: ${Object.entries(values).map(viewMetric).join(', ')}`,
    ),
    ...checks.map((check) => `  ${viewCheck(check)}`),
    ...(gate !== undefined && checks.length === 0
      ? [`  unknown: ${gate}  (the evidence has no value for it)`]
      : []),
  ]
}

function viewMetric([name, value]: [string, unknown]): string {
  return `${name} ${typeof value === 'number' || value === null ? formatNumber(value) : viewValue(value)}`
}

function viewReturns({ id }: Candidate, rollbacks: readonly Rollback[] = []): string[] {
  const kept = rollbacks.filter(({ from, to }) => from === to)
  return [
    ...rollbacks
      .filter(({ from, to }) => from !== to)
      .map(
        ({ event, from, to, reason }) =>
          `rollback ${revOf(event)} ${to === id ? `to it from ${from ?? 'none'}` : `from it to ${to}`}${because(reason)}`,
      ),
    ...(kept.length > 0
      ? [
          `kept by ${counted(kept.length, 'rollback')}: ${kept
            .slice(0, 8)
            .map(({ event }) => revOf(event))
            .join(' ')}${kept.length > 8 ? ' …' : ''}`,
        ]
      : []),
  ]
}

export function viewIncumbents({ incumbents }: { incumbents: readonly Incumbent[] }): string[] {
  return listed(
    ['lineage', 'incumbent', 'since'],
    incumbents.map(({ lineage, id, since }) => [lineage, id ?? 'none', since]),
  )
}

export function viewRejections({ reasons }: { reasons: readonly Rejections[] }): string[] {
  const rows = reasons.map(({ reason, count, rejections }) => [
    formatCount(count),
    rejections[0]!.event,
    reason ?? 'none given',
  ])
  return listed(['rejections', 'first', 'reason'], rows)
}

export function viewRollbacks({ rollbacks }: { rollbacks: readonly Rollback[] }): string[] {
  const rows = rollbacks.map(({ event, from, to, reason = '' }) => [event, from ?? 'none', to, reason])
  return listed(['rollback', 'from', 'to', 'reason'], rows)
}

export function viewIdentical({ groups }: { groups: readonly Twins[] }): string[] {
  if (groups.length === 0) return ['No two candidates have the same value.']
  return groups.flatMap(({ content, candidates }) =>
    section(
      `${counted(candidates.length, 'candidate')} with the content ${content.slice(0, 16)}`,
      candidates,
    ),
  )
}

export function viewCost({ of, line, rejected, total }: LineCost): string[] {
  const [own, lost] = [new Map(Object.entries(line.cost)), new Map(Object.entries(rejected.cost))]
  const rows = Object.entries(total).map(([unit, count]) => [
    unit,
    ...[own.get(unit) ?? 0, lost.get(unit) ?? 0, count].map(formatCount),
  ])
  return section(
    `The line of ${of}: ${counted(line.candidates.length, 'candidate')} and ${counted(rejected.candidates.length, 'rejected child', 'rejected children')}`,
    rows.length === 0 ? ['Nothing was spent.'] : table([['unit', 'line', 'rejected', 'total'], ...rows], 1),
  )
}

function listed(head: readonly string[], rows: readonly (readonly string[])[]): string[] {
  return rows.length === 0 ? ['There is none.'] : table([head, ...rows])
}

function because(reason: string | undefined): string {
  return reason === undefined ? '' : `: ${reason}`
}

/** A decision and its evidence lie in their candidate's run. */
function revOf(event: string): string {
  return event.slice(event.lastIndexOf('@'))
}
