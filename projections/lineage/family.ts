// One run's entries as candidates, each with its decisions and their evidence.
import type { Gates } from '../../domain/gate.ts'
import { tallyCost } from '../../domain/tally.ts'
import type { Cost } from '../../events/fields.ts'
import type { Hash } from '../../events/hash.ts'
import { type EventName, formatEventName } from '../../events/names.ts'
import { type Decision, decisionOf } from './decision.ts'
import { type Entry, parseEntries, subjectsOf } from './entries.ts'
import type { LineageState } from './fold.ts'

export interface Candidate {
  readonly id: EventName
  readonly lineage: string
  readonly parents: readonly EventName[]
  /** The SHA-256 of its value's canonical text. */
  readonly content: Hash
  /** By the last event that concerns it. */
  readonly status: 'founder' | 'undecided' | 'promoted' | 'rejected' | 'rolled back' | 'restored'
  /** What its run spent between the previous candidate or decision and each of its own events. */
  readonly cost: Cost
  readonly decisions: readonly Decision[]
}

export interface Rollback {
  readonly event: EventName
  readonly lineage: string
  /** The incumbent until then, which may be `to` itself. */
  readonly from: EventName | null
  readonly to: EventName
  readonly reason: string | undefined
}

export interface Incumbent {
  readonly run: string
  readonly lineage: string
  readonly id: EventName | null
  /** The event that made it so. */
  readonly since: EventName
}

type Writable<Shape> = { -readonly [Key in keyof Shape]: Shape[Key] }

const MOST_PARSED_PAGES = 4
const NO_COST: Cost = Object.freeze({})
const NONE = Object.freeze([])

export function addCosts(costs: Iterable<Cost>): Cost {
  const totals = new Map<string, number>()
  for (const cost of costs) tallyCost({ spent: totals }, cost)
  return Object.fromEntries(totals)
}

export class Family {
  readonly stream: string
  private readonly parsed = new Map<number, Entry[]>()
  private readonly met = new Map<number, Rollback[]>()
  private readonly built = new Map<number, Map<number, Candidate>>()
  private readonly remarks = new Map<number, Map<number, Entry[]>>()

  constructor(
    readonly state: LineageState,
    private readonly readPage: (index: number) => Uint8Array,
    private readonly gates: Gates | undefined,
  ) {
    this.stream = state.run.tally.stream
  }

  candidate(rev: number): Candidate | undefined {
    const page = this.pageOf(rev)
    return page < this.state.pages.length ? this.candidatesOn(page).get(rev) : undefined
  }

  *candidates(): Generator<Candidate> {
    for (const page of this.state.pages.keys()) yield* this.candidatesOn(page).values()
  }

  /** Those on the pages that have been needed so far, which include all that concern a candidate given out. */
  rollbacksMet(): Rollback[] {
    return [...this.met].sort(([a], [b]) => a - b).flatMap(([, rollbacks]) => rollbacks)
  }

  rollbacks(): Rollback[] {
    for (const page of this.state.pages.keys()) if (!this.met.has(page)) this.entriesOn(page)
    return this.rollbacksMet()
  }

  /** Just after the event `rev`. A lineage that has no candidate by then is left out. */
  incumbents(rev = Number.POSITIVE_INFINITY): Incumbent[] {
    const lineages = [...this.state.run.lineages.incumbents.keys()]
    const found = new Map<string, Incumbent>()
    const last = Math.min(this.pageOf(rev), this.state.pages.length - 1)
    for (let page = last; page >= 0 && found.size < lineages.length; page--) {
      for (const { rev: at, lineage, crowns } of this.entriesOn(page).toReversed()) {
        if (at > rev || crowns === undefined || found.has(lineage)) continue
        found.set(lineage, { run: this.stream, lineage, id: crowns, since: this.nameOf(at) })
      }
    }
    return lineages.flatMap((lineage) => found.get(lineage) ?? [])
  }

  /** The first page that reaches `rev`. */
  private pageOf(rev: number): number {
    const { pages } = this.state
    let [low, high] = [0, pages.length]
    while (low < high) {
      const middle = (low + high) >> 1
      if (pages[middle]!.lastRev < rev) low = middle + 1
      else high = middle
    }
    return low
  }

  private entriesOn(page: number): Entry[] {
    const known = this.parsed.get(page)
    if (known) return known
    const entries = parseEntries(this.readPage(page))
    const rollbacks = entries.filter((entry) => entry.type === 'rollback')
    this.met.set(
      page,
      rollbacks.map(({ rev, lineage, from, to, reason }) => ({
        event: this.nameOf(rev),
        lineage,
        from,
        to,
        reason,
      })),
    )
    if (this.parsed.set(page, entries).size > MOST_PARSED_PAGES)
      this.parsed.delete(this.parsed.keys().next().value!)
    return entries
  }

  private candidatesOn(page: number): Map<number, Candidate> {
    const known = this.built.get(page)
    if (known) return known
    const { pages } = this.state
    const candidates = new Map<number, Writable<Candidate>>()
    for (let later = page; later < pages.length; later++) {
      if (pages[later]!.oldestRev > pages[page]!.lastRev) continue
      for (const entry of later === page ? this.entriesOn(page) : (this.remarksOn(later).get(page) ?? NONE)) {
        if (entry.type === 'candidate') candidates.set(entry.rev, this.candidateOf(entry))
        else this.apply(entry, candidates)
      }
    }
    this.built.set(page, candidates)
    return candidates
  }

  /** A page's decisions and rollbacks, by the page of each candidate that they concern. */
  private remarksOn(page: number): Map<number, Entry[]> {
    const known = this.remarks.get(page)
    if (known) return known
    const remarks = new Map<number, Entry[]>()
    for (const entry of this.entriesOn(page)) {
      for (const concerned of new Set(subjectsOf(this.stream, entry).map((rev) => this.pageOf(rev)))) {
        if (concerned < page) remarks.getOrInsert(concerned, []).push(entry)
      }
    }
    this.remarks.set(page, remarks)
    return remarks
  }

  private candidateOf({
    rev,
    lineage,
    parents,
    content,
    crowns,
    cost,
  }: Entry & { type: 'candidate' }): Candidate {
    const id = this.nameOf(rev)
    const status = crowns === id ? 'founder' : 'undecided'
    return { id, lineage, parents, content, status, cost: cost ?? NO_COST, decisions: NONE }
  }

  private apply(
    entry: Exclude<Entry, { type: 'candidate' }>,
    candidates: Map<number, Writable<Candidate>>,
  ): void {
    const [first, second] = subjectsOf(this.stream, entry).map((rev) => candidates.get(rev))
    if (entry.type === 'rollback') {
      if (first && first !== second) first.status = 'rolled back'
      if (second && first !== second) second.status = 'restored'
    } else if (first) {
      first.status = entry.type === 'promotion' ? 'promoted' : 'rejected'
      first.decisions = first.decisions.concat(decisionOf(this.stream, entry, this.gates))
      if (entry.cost) first.cost = addCosts([first.cost, entry.cost])
    }
  }

  private nameOf(rev: number): EventName {
    return formatEventName(this.stream, rev)
  }
}
