import { relative, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import { encodeValue } from '../../events/encode.ts'
import { AntelogError } from '../../events/errors.ts'
import { parseLine } from '../../events/line.ts'
import { formatEventName } from '../../events/names.ts'
import { readBlob } from '../../ledger/blobs.ts'
import { readStreamLines } from '../../ledger/lines.ts'
import { LedgerReader } from '../../ledger/reader.ts'
import type { Store } from '../../ledger/store.ts'
import { openStore } from '../../ledger/stores/open.ts'
import { checkOptions } from '../check-options.ts'
import { describeDivergence, type Mismatch, mismatchOf, placeMismatch } from '../divergence.ts'
import { ExploratoryRun } from '../exploratory.ts'
import { Journal } from '../journal.ts'
import type { Ledger } from '../ledger.ts'
import type { ExpectedRun, Session, Terms } from './session.ts'

/** Stands in for the ledger while a command is replayed: each run is compared with its record, and nothing is written. */
export class ReplayLedger implements Ledger {
  readonly origin: string
  private readonly replay: NonNullable<Terms['replay']>
  private readonly store: Store
  private readonly runs = new Map<number, ExploratoryRun>()
  private reader: LedgerReader | undefined

  constructor(
    private readonly session: Session,
    private readonly locate: (stack: string) => string | undefined,
  ) {
    this.replay = session.terms.replay!
    this.origin = this.replay.origin
    this.store = openStore(session.terms.ledger)
    process.on('exit', this.report)
  }

  /** Workers may start their runs in any order, so a run is matched by its labels before its place. */
  async startRun(
    name: string,
    options: { readonly labels?: Readonly<Record<string, unknown>> } = {},
  ): Promise<ExploratoryRun> {
    checkOptions('startRun', options)
    const { labels } = options
    const { runs, isWhole } = this.replay
    const text = encodeValue({ labels })
    const claim = (fits: (run: ExpectedRun) => boolean): number =>
      runs.findIndex((run, index) => run.names.includes(name) && fits(run) && this.session.claim(index))
    const index = claim((run) => run.labels === text)
    if (index < 0) {
      const nearest = claim(() => true)
      const expected = runs[nearest]
      const [first] = expected ? readStreamLines(this.store, expected.stream, expected.spans) : []
      const started = encodeValue({ ...(first && parseLine(first.line).data), labels })
      const mismatch = mismatchOf(first?.line, 'run.started', started, {})!
      throw this.refuse(expected ? nearest : runs.length, expected?.stream ?? `run/${name}`, mismatch)
    }
    const { stream, spans } = runs[index]!
    const recorded = readStreamLines(this.store, stream, spans)
    const run = new ExploratoryRun(new Journal({ stream, recorded, isWhole, locate: this.locate }), {
      readBlob: (hash) => readBlob(this.store, hash),
      isCandidate: (other, rev) => this.isCandidate(other, rev),
    })
    this.runs.set(index, run)
    return run
  }

  async flush(): Promise<void> {}

  async checkpoint(): Promise<string> {
    return this.store.readCheckpoint() ?? ''
  }

  async close(): Promise<void> {
    process.off('exit', this.report)
    this.report()
    this.store.close()
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  private readonly report = (): void => {
    for (const [index, run] of this.runs) {
      const { journal, actions } = ExploratoryRun.logOf(run)
      journal.end()
      const { rev: events, divergence, halt } = journal
      const isCutShort = halt !== undefined && !divergence
      this.session.report(index, {
        events,
        actions,
        playedBack: ExploratoryRun.playedBackIn(run),
        isCutShort,
        divergence,
      })
    }
    this.runs.clear()
  }

  private refuse(index: number, stream: string, mismatch: Mismatch): AntelogError {
    const divergence = placeMismatch(mismatch, stream, 0, 0, this.locate(new Error().stack ?? ''))
    this.session.report(index, { events: 0, actions: 0, playedBack: 0, isCutShort: false, divergence })
    return new AntelogError('diverged', describeDivergence(divergence), { event: divergence.event })
  }

  private isCandidate(stream: string, rev: number): boolean {
    this.reader ??= LedgerReader.open(this.store, { cached: false })
    const isRecorded = rev < (this.reader.chain.streams.get(stream)?.length ?? 0)
    return isRecorded && this.reader.event(formatEventName(stream, rev)).type === 'candidate'
  }
}

const FRAME = /^\s+at (?:.*? \(|async )?((?:file:\/\/)?\/.*):(\d+:\d+)\)?$/gm

/** The innermost line in a stack trace that is neither the library's nor a package's. */
export function locateInStack(stack: string): string | undefined {
  const library = import.meta.dirname + sep
  for (const [, file, place] of stack.matchAll(FRAME)) {
    const path = file!.startsWith('file:') ? fileURLToPath(file!) : file!
    if (!path.startsWith(library) && !path.includes('/node_modules/'))
      return `${relative('.', path)}:${place}`
  }
  return undefined
}
