import { type Gates, gatesOf } from '../../domain/gate.ts'
import { AntelogError } from '../../events/errors.ts'
import { type EventName, parseEventName } from '../../events/names.ts'
import { project } from '../cache/fold.ts'
import { pagesOf } from '../cache/pages.ts'
import type { CachedReader } from '../cache/reader.ts'
import { findRuns, findTarget } from '../find.ts'
import { readPlan } from '../study.ts'
import { isKnownToLackCandidates } from '../tallies.ts'
import { type Candidate, Family } from './family.ts'
import { lineageProjection } from './fold.ts'

/** The candidates of a ledger, of which one query loads only the runs and pages that it comes to. */
export class Forest {
  private readonly loaded = new Map<string, Family>()
  private readonly gates = new Map<string, Gates>()

  constructor(private readonly reader: CachedReader) {}

  families(streams: readonly string[]): Family[] {
    const { reader, loaded } = this
    const projection = lineageProjection(reader)
    const missing = streams.filter((stream) => !loaded.has(stream))
    const unknown = missing.filter((stream) => !isKnownToLackCandidates(reader, stream))
    const states = new Map(project(reader, projection, unknown).map((state, at) => [unknown[at], state]))
    for (const stream of missing) {
      const state = states.get(stream) ?? projection.start(stream).finish()
      loaded.set(stream, new Family(state, pagesOf(reader, projection, stream, state), this.gatesOf(stream)))
    }
    return streams.map((stream) => loaded.get(stream)!)
  }

  familiesOf(name: string | undefined): Family[] {
    return this.families(findRuns(this.reader, name).streams)
  }

  *candidatesOf(name: string | undefined): Generator<Candidate> {
    for (const family of this.familiesOf(name)) yield* family.candidates()
  }

  /** The full name of the event that a user means, unless they mean runs. */
  eventOf(name: string): EventName | undefined {
    const target = parseEventName(name) && findTarget(this.reader, name)
    return target?.kind === 'event' ? target.name : undefined
  }

  find(name: string): Candidate {
    const id = this.eventOf(name)
    if (id !== undefined) return this.candidate(id)
    findRuns(this.reader, name)
    throw new AntelogError(
      'bad-input',
      `${name} is not a candidate's id. "antelog lineage ${name}" lists them`,
    )
  }

  candidate(id: EventName): Candidate {
    const { stream, rev } = parseEventName(id)!
    const family = this.loaded.get(stream) ?? this.familiesOf(stream)[0]!
    const candidate = family.candidate(rev)
    if (candidate) return candidate
    const gap = (other: Candidate): number => Math.abs(parseEventName(other.id)!.rev - rev)
    const [nearest] = [...family.candidates()].sort((a, b) => gap(a) - gap(b))
    const hint = nearest ? `Did you mean ${JSON.stringify(nearest.id)}?` : 'Its run has none.'
    throw new AntelogError('not-found', `there is no candidate ${JSON.stringify(id)}. ${hint}`)
  }

  /** The candidates and all their ancestors, with parents before children. */
  withAncestors(
    candidates: Iterable<Candidate>,
    follows = (_parent: Candidate): boolean => true,
  ): Candidate[] {
    const ordered: Candidate[] = []
    const seen = new Set<Candidate>()
    for (const start of candidates) {
      const path = seen.has(start) ? [] : [{ candidate: start, next: 0 }]
      seen.add(start)
      for (let top = path.at(-1); top; top = path.at(-1)) {
        const id = top.candidate.parents[top.next++]
        const parent = id === undefined ? undefined : this.candidate(id)
        if (!parent) ordered.push(path.pop()!.candidate)
        else if (!seen.has(parent) && follows(parent)) {
          seen.add(parent)
          path.push({ candidate: parent, next: 0 })
        }
      }
    }
    return ordered
  }

  /** Children by their parent's id, in the runs of `candidates` and in every run that descends from those. */
  childrenAround(candidates: Iterable<Candidate>): Map<EventName, Candidate[]> {
    const { streams } = this.reader.chain
    const related = new Set([...candidates].map(({ id }) => parseEventName(id)!.stream))
    const heads = [...related].map((stream) => streams.get(stream)!)
    const began = heads.reduce((first, { spans }) => Math.min(first, spans[0]![1]), Number.POSITIVE_INFINITY)
    // A planned run's parents lie in its own study, and no run's lie after its end.
    const studies = new Set([undefined, ...heads.map(({ study }) => study)])
    const others = [...streams].flatMap(([stream, { study, position }]) =>
      stream.startsWith('run/') && studies.has(study) && position > began ? [stream] : [],
    )
    const heirs = new Map<string, string[]>()
    for (const { stream, state } of this.families(others))
      for (const donor of state.donors) heirs.getOrInsert(donor, []).push(stream)
    for (const stream of related) for (const heir of heirs.get(stream) ?? []) related.add(heir)
    const children = new Map<EventName, Candidate[]>()
    for (const family of this.families([...related]))
      for (const child of family.candidates())
        for (const parent of child.parents) children.getOrInsert(parent, []).push(child)
    return children
  }

  private gatesOf(stream: string): Gates | undefined {
    const { study } = this.reader.head(stream)
    if (study === undefined) return undefined
    return this.gates.getOrInsertComputed(study, () => gatesOf(readPlan(this.reader, study)))
  }
}
