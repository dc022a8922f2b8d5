import { type EventName, formatEventName, parseEventName } from '../events/names.ts'
import type { Fact } from '../events/types.ts'
import { broken, HOLDS, type Ruling } from './ruling.ts'

export const MAIN_LINEAGE = 'main'

export type LineageFact = Fact<'candidate' | 'promotion' | 'rejection' | 'rollback'>

/** The lineages of one run. */
export interface Lineages {
  readonly stream: string
  /** The lineage of each candidate, by its rev. */
  readonly candidates: Map<number, string>
  /** For each lineage that has a candidate. `founder` is set until its first incumbent is replaced or confirmed. */
  readonly incumbents: Map<string, { id: EventName | undefined; founder: boolean }>
  /** The lineage of each present or past incumbent. */
  readonly reigns: Map<EventName, string>
}

/** Whether an earlier event of another run is a candidate. */
export type IsCandidate = (stream: string, rev: number) => boolean

export function emptyLineages(stream: string): Lineages {
  return { stream, candidates: new Map(), incumbents: new Map(), reigns: new Map() }
}

/** The lineage of one of this run's own candidates. */
export function lineageOf(lineages: Lineages, id: EventName): string | undefined {
  const name = parseEventName(id)
  return name?.stream === lineages.stream ? lineages.candidates.get(name.rev) : undefined
}

export function checkLineage(
  lineages: Lineages,
  { type, data }: LineageFact,
  isCandidate: IsCandidate,
): Ruling {
  if (type === 'candidate') {
    const stranger = data.parents.find((parent) => {
      const name = parseEventName(parent)
      if (!name) return true
      return name.stream === lineages.stream
        ? !lineages.candidates.has(name.rev)
        : !isCandidate(name.stream, name.rev)
    })
    return stranger === undefined
      ? HOLDS
      : broken('lineage', `its parent ${stranger} is not an earlier candidate`)
  }
  if (type === 'rollback') {
    return lineages.reigns.has(data.to)
      ? HOLDS
      : broken('lineage', `${data.to} has never been an incumbent of this run`)
  }
  const lineage = lineageOf(lineages, data.candidate)
  if (lineage === undefined)
    return broken('lineage', `${data.candidate} is not an earlier candidate of this run`)
  const { id, founder } = lineages.incumbents.get(lineage)!
  if (type === 'rejection' && id === data.candidate && !founder) {
    return broken('lineage', `${id} is the incumbent: roll back to an earlier one instead`)
  }
  return HOLDS
}

export function evolveLineages(lineages: Lineages, { type, data }: LineageFact, rev: number): void {
  if (type === 'candidate') {
    const lineage = data.lineage ?? MAIN_LINEAGE
    lineages.candidates.set(rev, lineage)
    if (!lineages.incumbents.has(lineage))
      crown(lineages, lineage, founderOf(lineages, data.parents, rev), true)
  } else if (type === 'rollback') {
    crown(lineages, lineages.reigns.get(data.to)!, data.to, false)
  } else {
    const lineage = lineageOf(lineages, data.candidate)!
    if (type === 'promotion') crown(lineages, lineage, data.candidate, false)
    else if (lineages.incumbents.get(lineage)!.id === data.candidate) {
      // A first candidate that is rejected was never an incumbent after all.
      lineages.reigns.delete(data.candidate)
      crown(lineages, lineage, undefined, false)
    }
  }
}

/** A lineage starts from its first candidate, or from that candidate's first parent in another run. */
function founderOf(lineages: Lineages, parents: readonly EventName[], rev: number): EventName | undefined {
  if (parents.length === 0) return formatEventName(lineages.stream, rev)
  return parents.find((parent) => lineageOf(lineages, parent) === undefined)
}

function crown(lineages: Lineages, lineage: string, id: EventName | undefined, founder: boolean): void {
  lineages.incumbents.set(lineage, { id, founder })
  if (id !== undefined) lineages.reigns.set(id, lineage)
}
