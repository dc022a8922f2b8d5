// A run's candidates, decisions and rollbacks as a list of entries, in pages that a query loads as it needs them.
import { type LineageFact, lineageOf, MAIN_LINEAGE } from '../../domain/incumbent.ts'
import { evolveRun, initialRun, type RunState } from '../../domain/run-state.ts'
import { encodeValue } from '../../events/encode.ts'
import type { Cost } from '../../events/fields.ts'
import { sha256 } from '../../events/hash.ts'
import { dataTextOf, typeOfLine } from '../../events/line.ts'
import { type EventName, parseEventName } from '../../events/names.ts'
import type { RunFact } from '../../events/types.ts'
import type { Page } from '../cache/cache.ts'
import type { Fold, StreamProjection } from '../cache/fold.ts'
import type { CachedReader } from '../cache/reader.ts'
import { leanFact } from '../lean.ts'
import { type SweptLine, sweep } from '../sweep.ts'
import { type PackedRun, packRun, unpackRun } from '../tallies.ts'
import { type Entry, parseEntries, revIn, subjectsOf } from './entries.ts'

export interface PageHead {
  readonly page: Page
  readonly count: number
  readonly lastRev: number
  /** The earliest of the run's own candidates that the page says anything about. */
  readonly oldestRev: number
}

export interface LineageState extends PackedRun {
  readonly pages: PageHead[]
  /** The other runs in which its candidates have parents. */
  readonly donors: Set<string>
  /** How much of the run's spending some entry has taken. */
  readonly attributed: Map<string, number>
}

const LINEAGE_TYPES = ['candidate', 'promotion', 'rejection', 'rollback']
const PAGE_ENTRIES = 256
/** Evidence is nearly always recent, and is then taken from memory. */
const RECENT_EVENTS = 1024
const MOST_OLDER_EVENTS = 128 * RECENT_EVENTS

export function lineageProjection(reader: CachedReader): StreamProjection<LineageState> {
  return {
    name: 'lineage',
    start: (stream) =>
      new LineageFold(
        reader,
        { run: initialRun(stream), pages: [], donors: new Set(), attributed: new Map() },
        [],
      ),
    resume(_stream, state) {
      const run = unpackRun(reader, state)
      const isFull = (state.pages.at(-1)?.count ?? PAGE_ENTRIES) === PAGE_ENTRIES
      const last = isFull ? Buffer.from('[]') : reader.cache.getPage(state.pages.pop()!.page)
      return run && last && new LineageFold(reader, { ...state, run }, parseEntries(last))
    },
  }
}

class LineageFold implements Fold<LineageState> {
  private readonly run: RunState
  private readonly stream: string
  private readonly recent: SweptLine[] = []
  private readonly older = new Map<number, string | false>()

  constructor(
    private readonly reader: CachedReader,
    private readonly state: LineageState,
    private readonly entries: Entry[],
  ) {
    this.run = state.run
    this.stream = state.run.tally.stream
  }

  take(event: SweptLine): void {
    const { rev } = event
    this.recent[rev % RECENT_EVENTS] = event
    if (event.type === 'metric') return
    const fact = leanFact(event)
    if (!isLineageFact(fact)) return evolveRun(this.run, fact, rev)
    const { lineages } = this.run
    const lineage =
      fact.type === 'candidate'
        ? (fact.data.lineage ?? MAIN_LINEAGE)
        : fact.type === 'rollback'
          ? lineages.reigns.get(fact.data.to)
          : lineageOf(lineages, fact.data.candidate)
    if (lineage === undefined) throw new Error('it names no candidate that it may')
    const before = lineages.incumbents.get(lineage)
    evolveRun(this.run, fact, rev)
    const { id } = lineages.incumbents.get(lineage)!
    const crowns = before && before.id === id ? undefined : (id ?? null)
    this.entries.push(this.entryOf(fact, { rev, lineage, crowns }, before?.id ?? null))
    if (this.entries.length === PAGE_ENTRIES) this.putPage(true)
  }

  finish(): LineageState {
    if (this.entries.length > 0) this.putPage(false)
    return { ...this.state, ...packRun(this.reader, 'lineage', this.run) }
  }

  private entryOf(
    { type, data }: LineageFact,
    { rev, lineage, crowns }: Pick<Entry, 'rev' | 'lineage' | 'crowns'>,
    from: EventName | null,
  ): Entry {
    if (type === 'rollback') return { type, rev, lineage, crowns, from, to: data.to, reason: data.reason }
    const cost = this.takeCost()
    if (type === 'candidate') {
      const { parents } = data
      for (const parent of parents) {
        const { stream } = parseEventName(parent)!
        if (stream !== this.stream) this.state.donors.add(stream)
      }
      return { type, rev, lineage, crowns, cost, parents, content: sha256(encodeValue(data.value)) }
    }
    const evidence = data.evidence === undefined ? undefined : encodeValue(data.evidence)
    const cited = (Array.isArray(data.evidence) ? data.evidence : [data.evidence]).flatMap((name) => {
      const own = revIn(this.stream, name)
      const metric = own < rev && this.metricAt(own)
      return metric ? [{ rev: own, data: metric }] : []
    })
    return {
      type,
      rev,
      lineage,
      crowns,
      cost,
      of: revIn(this.stream, data.candidate),
      reason: data.reason,
      evidence,
      cited,
    }
  }

  private takeCost(): Cost | undefined {
    const { attributed } = this.state
    const added = [...this.run.tally.spent].flatMap(([unit, count]) => {
      const more = count - (attributed.get(unit) ?? 0)
      attributed.set(unit, count)
      return more === 0 ? [] : [[unit, more]]
    })
    return added.length === 0 ? undefined : Object.fromEntries(added)
  }

  private metricAt(rev: number): string | false | undefined {
    const dataOf = (line: string): string | false => typeOfLine(line) === 'metric' && dataTextOf(line)
    const recent = this.recent[rev % RECENT_EVENTS]
    if (recent?.rev === rev) return dataOf(recent.line)
    if (!this.older.has(rev)) {
      if (this.older.size > MOST_OLDER_EVENTS) this.older.clear()
      // One who cites an old event tends to cite its neighbours next.
      for (const { rev: next, line } of sweep(this.reader, new Map([[this.stream, rev]]))) {
        if (next >= rev + RECENT_EVENTS) break
        this.older.set(next, dataOf(line))
      }
    }
    return this.older.get(rev)
  }

  private putPage(isFinal: boolean): void {
    const { pages } = this.state
    const entries = this.entries.splice(0)
    const subjects = entries.flatMap((entry) => [entry.rev, ...subjectsOf(this.stream, entry)])
    const name = `lineage ${pages.length} ${this.stream}`
    const page = this.reader.cache.putPage(name, Buffer.from(JSON.stringify(entries)), isFinal)
    pages.push({
      page,
      count: entries.length,
      lastRev: entries.at(-1)!.rev,
      oldestRev: Math.min(...subjects),
    })
  }
}

function isLineageFact(fact: RunFact): fact is LineageFact {
  return LINEAGE_TYPES.includes(fact.type)
}
