import type { ValueSources } from '../events/decode.ts'
import { AntelogError } from '../events/errors.ts'
import { type Event, parseLine, typeOfLine } from '../events/line.ts'
import { type EventName, formatEventName, parseEventName, suggest } from '../events/names.ts'
import type { EventType } from '../events/types.ts'
import { readBlob } from './blobs.ts'
import { loadCatalog, saveCatalog } from './catalog.ts'
import { type Chain, emptyChain, type StreamHead } from './chain.ts'
import { readLines, readStreamLines, type StoredLine } from './lines.ts'
import { type Cursor, START, type Store } from './store.ts'
import { Walk } from './walk.ts'

export type StoredEvent<Type extends EventType = EventType> = Event<Type> & StoredLine

/** A ledger's sealed events as of its chain. It takes no lock and never changes the log. */
export class LedgerReader {
  readonly sources: ValueSources = { readBlob: (hash) => readBlob(this.store, hash) }

  constructor(
    readonly store: Store,
    readonly chain: Chain,
  ) {}

  /** Checks hashes, links and seals from where the cache ends, or with `cached: false`, from the start. */
  static open(store: Store, { cached = true } = {}): LedgerReader {
    const reader = new LedgerReader(store, cached ? loadCatalog(store) : emptyChain())
    if (reader.refresh() && cached) saveCatalog(store, reader.chain)
    return reader
  }

  /** Takes in what has been sealed since. False if there is nothing new. */
  refresh(): boolean {
    const before = this.chain.cursor
    new Walk(this.store, this.chain).finish()
    return this.chain.cursor !== before
  }

  head(stream: string): StreamHead {
    const head = this.chain.streams.get(stream)
    if (head) return head
    throw new AntelogError(
      'not-found',
      `there is no stream ${JSON.stringify(stream)}.${suggest(stream, [...this.chain.streams.keys()])}`,
    )
  }

  lines(stream: string, fromRev = 0): Iterable<StoredLine> {
    return readStreamLines(this.store, stream, this.head(stream).spans, fromRev)
  }

  /** One stream's events. With `types`, the others are not even parsed. */
  *events<Type extends EventType = EventType>(
    stream: string,
    types?: readonly Type[],
  ): Generator<StoredEvent<Type>> {
    for (const stored of this.lines(stream)) {
      if (!types || types.includes(typeOfLine(stored.line) as Type))
        yield this.parse(stored) as StoredEvent<Type>
    }
  }

  event(name: EventName): StoredEvent {
    const parsed = parseEventName(name)
    if (!parsed)
      throw new AntelogError(
        'bad-input',
        `expected an event's name, such as run/tuning@3, got ${JSON.stringify(name)}`,
      )
    for (const stored of this.lines(parsed.stream, parsed.rev)) return this.parse(stored)
    const last = formatEventName(parsed.stream, this.head(parsed.stream).length - 1)
    throw new AntelogError('not-found', `there is no event ${name}. Its stream ends at ${last}`)
  }

  /** Every line in the log's order. */
  log(from: Cursor = START): Iterable<StoredLine> {
    return readLines(this.store, from, this.chain.cursor.offset)
  }

  parse({ position, line }: StoredLine): StoredEvent {
    return Object.assign(parseLine(line, this.sources), { position, line })
  }
}
