// The page with its answers built in. What does not fit is left out, and counted.

import { AntelogError, reviveError } from '../events/errors.ts'
import { toJson } from '../events/json.ts'
import { formatBytes } from '../events/limits.ts'
import { formatEventName, studyStream } from '../events/names.ts'
import { checkpointOf } from '../ledger/chain.ts'
import { formatCheckpoint } from '../ledger/note.ts'
import type { Store } from '../ledger/store.ts'
import { CachedReader } from '../projections/cache/reader.ts'
import { listLedger } from '../projections/listing.ts'
import { readStudy, studyIds } from '../projections/study.ts'
import { antelogVersion } from '../recorder/versions.ts'
import { reportEvidence } from '../replayer/evidence.ts'
import { type VerifyOptions, verifyStore } from '../replayer/verify.ts'
import { documentOf } from './document.ts'
import { type Entry, Packs } from './packs.ts'
import { countPages, keyOf, PAGE_SIZES, type ReportNote, type Share, type Status } from './protocol.ts'
import { type Queries, queriesOf } from './queries/index.ts'
import { figuresOf } from './queries/sources.ts'

export interface Report {
  readonly html: string
  readonly status: Status & { readonly report: ReportNote }
}

/** Kept for the status, which is written last. */
const STATUS_BYTES = 64 * 1024

/** Verifies the ledger first, and refuses a damaged one. Like `verify`, it trusts no cache. */
export async function makeReport(
  store: Store,
  mostBytes: number,
  options: VerifyOptions = {},
): Promise<Report> {
  const { verification, reader: verified } = await verifyStore(store, options)
  if (verification.fault) throw reviveError(verification.fault)
  const reader = CachedReader.inMemory(verified)
  const packs = new Packs(mostBytes - Buffer.byteLength(documentOf()) - STATUS_BYTES)
  const contents = new Contents(reader, queriesOf(reader), packs)
  if (!packs.add(contents.front()).isWhole)
    throw new AntelogError(
      'over-limit',
      `${formatBytes(mostBytes)} cannot hold the first page. Raise --max-size`,
    )
  const shares = { ...contents.addStudies(), ...contents.addRuns() }
  const checkpoint = formatCheckpoint(checkpointOf(reader.chain))
  const status = {
    origin: verification.origin,
    events: verification.events,
    check: { ...verification, ...reportEvidence({ verification }) },
    report: { checkpoint, version: antelogVersion(), mostBytes, ...shares },
  }
  return { html: documentOf(packs.fileOf(toJson(status))), status }
}

class Contents {
  constructor(
    private readonly reader: CachedReader,
    private readonly queries: Queries,
    private readonly packs: Packs,
  ) {}

  *front(): Generator<Entry> {
    yield this.entry('studies')
    yield* this.paged('exploratory')
  }

  /** Every study's page, and then in half of the room that is left, the events behind their figures. */
  addStudies(): { studies: Share; sources: Share } {
    const ids = studyIds(this.reader)
    const held = ids.filter((id) => this.packs.add(this.study(id)).isWhole)
    const sources = { held: 0, total: 0 }
    const keptBytes = this.packs.roomBytes / 2
    for (const [index, id] of held.entries()) {
      const figures = [...figuresOf(this.queries.study(id))]
      const ends: number[] = []
      const { count } = this.packs.add(
        this.sources(id, figures, ends),
        (this.packs.roomBytes - keptBytes) / (held.length - index),
      )
      sources.held += ends.filter((end) => end <= count).length
      sources.total += figures.length
    }
    return { studies: { held: held.length, total: ids.length }, sources }
  }

  /** No run but the last may take over a quarter of the room left, so that a long one cannot crowd out the rest. */
  addRuns(): { runs: Share; wholeRuns: number } {
    const streams = this.runsInTurn()
    let [held, wholeRuns] = [0, 0]
    for (const stream of streams) {
      if (!this.packs.add(this.run(stream)).isWhole) break
      held++
      const share = held === streams.length ? 1 : 1 / 4
      if (this.packs.add(this.events(stream), share * this.packs.roomBytes).isWhole) wholeRuns++
    }
    return { runs: { held, total: streams.length }, wholeRuns }
  }

  private *study(id: string): Generator<Entry> {
    yield this.entry('study', id)
    yield* this.paged('planned', id)
    for (let rev = 0; rev < this.reader.head(studyStream(id)).length; rev++)
      yield this.entry('event', formatEventName(studyStream(id), rev))
  }

  /** Notes in `ends` how many entries it has given once each figure is whole. */
  private *sources(id: string, figures: readonly string[], ends: number[]): Generator<Entry> {
    for (const figure of figures) {
      const entries = [...this.paged('sources', id, figure)]
      ends.push((ends.at(-1) ?? 0) + entries.length)
      yield* entries
    }
  }

  private *run(stream: string): Generator<Entry> {
    const run = this.queries.run(stream)
    yield [keyOf('run', [stream]), toJson(run)]
    yield* this.paged('charts', stream)
    const first = run.peers.find(({ labels }) => labels.phase === run.labels.phase)
    if (first && first.stream !== stream) yield this.entry('diff', first.stream, stream)
  }

  private *events(stream: string): Generator<Entry> {
    yield* this.paged('lineage', stream)
    for (let page = 0; page < countPages(this.reader.head(stream).length, PAGE_SIZES.events); page++)
      yield this.entry('events', stream, String(page))
  }

  /** Runs of one seed and condition stay together, and each study, and the exploratory runs, take turns. */
  private runsInTurn(): string[] {
    const queues = studyIds(this.reader).map((id) => this.runsBySetting(id))
    const exploratory = listLedger(this.reader).runs.map(({ stream }) => [stream])
    return [...queues, exploratory.reverse()]
      .flatMap((queue) => queue.map((group, turn) => ({ group, turn })))
      .sort((a, b) => a.turn - b.turn)
      .flatMap(({ group }) => group)
  }

  /** The started runs of each seed and condition, with the first seed of every namespace first. */
  private runsBySetting(id: string): string[][] {
    const { plan, runs } = readStudy(this.reader, id)
    const places = new Map(Object.values(plan.seeds).flatMap((seeds) => seeds.map((seed, at) => [seed, at])))
    const started = runs
      .filter(({ stream }) => this.reader.chain.streams.has(stream))
      .sort((a, b) => places.get(a.seeds[0]!)! - places.get(b.seeds[0]!)!)
    const bySetting = Map.groupBy(started, ({ labels }) => `${labels.seed} ${labels.condition}`)
    return Array.from(bySetting.values(), (group) => group.map(({ stream }) => stream))
  }

  private *paged(
    name: 'exploratory' | 'planned' | 'sources' | 'charts' | 'lineage',
    ...args: string[]
  ): Generator<Entry> {
    for (let page = 0, pages = 1; page < pages; page++) {
      const answer = this.ask(name, [...args, String(page)])
      ;({ pages } = answer as { pages: number })
      yield [keyOf(name, [...args, page]), toJson(answer)]
    }
  }

  private entry<Name extends keyof Queries>(name: Name, ...args: Parameters<Queries[Name]>): Entry {
    return [keyOf(name, args), toJson(this.ask(name, args))]
  }

  private ask(name: keyof Queries, args: readonly string[]): unknown {
    const query: (...args: string[]) => unknown = this.queries[name]
    return query(...args)
  }
}
