// Questions about descent. None recurses, so a line may be of any depth.
import type { Cost } from '../../events/fields.ts'
import type { Hash } from '../../events/hash.ts'
import { type EventName, parseEventName } from '../../events/names.ts'
import type { CachedReader } from '../cache/reader.ts'
import { addCosts, type Candidate, type Incumbent, type Rollback } from './family.ts'
import { Forest } from './forest.ts'

export interface Lineage {
  /** What was asked about. */
  readonly of: readonly string[]
  /** Parents come before their children. */
  readonly candidates: readonly Candidate[]
  /** Those that leave or restore one of the candidates. */
  readonly rollbacks: readonly Rollback[]
  /** Of each lineage of the candidates' runs. */
  readonly incumbents: readonly Incumbent[]
}

export interface Rejections {
  readonly reason: string | null
  readonly count: number
  readonly rejections: readonly { readonly event: EventName; readonly candidate: EventName }[]
}

export interface Twins {
  readonly content: Hash
  readonly candidates: readonly EventName[]
}

export interface LineCost {
  readonly of: EventName
  /** The candidate and its ancestors, and then their children that were rejected. */
  readonly line: { readonly candidates: readonly EventName[]; readonly cost: Cost }
  readonly rejected: LineCost['line']
  readonly total: Cost
}

/** A candidate with its ancestors, or every candidate of some runs with theirs. */
export function readLineage(reader: CachedReader, name: string): Lineage {
  const forest = new Forest(reader)
  const id = forest.eventOf(name)
  const asked = id === undefined ? forest.candidatesOf(name) : [forest.candidate(id)]
  return answer(forest, [id ?? name], forest.withAncestors(asked))
}

export function readDescendants(reader: CachedReader, name: string): Lineage {
  const forest = new Forest(reader)
  const root = forest.find(name)
  const children = forest.childrenAround([root])
  const found = new Set([root])
  for (const { id } of found) for (const child of children.get(id) ?? []) found.add(child)
  const ordered = forest.withAncestors(found, (parent) => found.has(parent))
  return answer(forest, [root.id], ordered)
}

/** The latest ancestors that two candidates share. Merges can make them several, and each is its own ancestor. */
export function readCommonAncestors(reader: CachedReader, first: string, second: string): Lineage {
  const forest = new Forest(reader)
  const [one, other] = [forest.find(first), forest.find(second)]
  const ours = new Set(forest.withAncestors([one]))
  const shared = forest.withAncestors([other]).filter((candidate) => ours.has(candidate))
  const earlier = new Set(shared.flatMap(({ parents }) => parents))
  const latest = shared.filter(({ id }) => !earlier.has(id))
  return answer(forest, [one.id, other.id], latest)
}

/** Just after an event of a run, or at the end of some runs. */
export function readIncumbents(reader: CachedReader, name: string): Incumbent[] {
  const forest = new Forest(reader)
  const event = forest.eventOf(name)
  if (event === undefined) return forest.familiesOf(name).flatMap((family) => family.incumbents())
  const { stream, rev } = parseEventName(event)!
  if (rev >= reader.head(stream).length) reader.event(event)
  return forest.familiesOf(stream)[0]!.incumbents(rev)
}

/** The most common reason comes first. */
export function readRejections(reader: CachedReader, name?: string): Rejections[] {
  const byReason = new Map<string | null, Rejections['rejections'][number][]>()
  for (const { id, decisions } of new Forest(reader).candidatesOf(name)) {
    for (const { type, event, reason = null } of decisions)
      if (type === 'rejection') byReason.getOrInsert(reason, []).push({ event, candidate: id })
  }
  return [...byReason]
    .map(([reason, rejections]) => ({ reason, count: rejections.length, rejections }))
    .sort((a, b) => b.count - a.count)
}

export function readRollbacks(reader: CachedReader, name?: string): Rollback[] {
  return new Forest(reader).familiesOf(name).flatMap((family) => family.rollbacks())
}

/** Candidates with the same value: all such groups in some runs, or one candidate's in the whole ledger. */
export function readIdentical(reader: CachedReader, name?: string): Twins[] {
  const forest = new Forest(reader)
  const id = name === undefined ? undefined : forest.eventOf(name)
  const wanted = id === undefined ? undefined : forest.candidate(id).content
  const byContent = new Map<Hash, EventName[]>()
  for (const candidate of forest.candidatesOf(wanted ? undefined : name))
    if (!wanted || candidate.content === wanted)
      byContent.getOrInsert(candidate.content, []).push(candidate.id)
  return [...byContent].flatMap(([content, candidates]) =>
    candidates.length > 1 ? [{ content, candidates }] : [],
  )
}

export function readLineCost(reader: CachedReader, name: string): LineCost {
  const forest = new Forest(reader)
  const last = forest.find(name)
  const ancestors = new Set(forest.withAncestors([last]))
  const children = forest.childrenAround(ancestors)
  const offshoots = new Set([...ancestors].flatMap(({ id }) => children.get(id) ?? []))
  const [line, rejected] = [
    [...ancestors],
    [...offshoots].filter((child) => child.status === 'rejected' && !ancestors.has(child)),
  ].map((part) => ({ candidates: part.map(({ id }) => id), cost: addCosts(part.map(({ cost }) => cost)) }))
  return { of: last.id, line: line!, rejected: rejected!, total: addCosts([line!.cost, rejected!.cost]) }
}

function answer(forest: Forest, of: readonly string[], candidates: readonly Candidate[]): Lineage {
  const ids = new Set<EventName | null>(candidates.map(({ id }) => id))
  const families = forest.families([...new Set(candidates.map(({ id }) => id.slice(0, id.lastIndexOf('@'))))])
  const rollbacks = families.flatMap((family) => family.rollbacksMet())
  return {
    of,
    candidates,
    rollbacks: rollbacks.filter(({ from, to }) => ids.has(from) || ids.has(to)),
    incumbents: families.flatMap((family) => family.incumbents()),
  }
}
