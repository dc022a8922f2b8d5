import { messageOf } from '../events/errors.ts'
import { formatEventName } from '../events/names.ts'
import type { DataOf } from '../events/types.ts'
import { BulkWriter } from '../ledger/bulk-writer.ts'
import { Outbox } from '../ledger/outbox.ts'
import { openStore } from '../ledger/stores/open.ts'
import { LedgerWriter } from '../ledger/writer.ts'
import type { Run } from './api.ts'
import { checkOptions } from './check-options.ts'
import { locateInStack, ReplayLedger } from './exec/replay-ledger.ts'
import { checkSameLedger, Session } from './exec/session.ts'
import { ExploratoryRun } from './exploratory.ts'
import { Journal } from './journal.ts'
import type { Surroundings } from './run-log.ts'
import { RunStarts } from './run-starts.ts'

export interface Ledger extends AsyncDisposable {
  /** The ledger's name, which its checkpoints carry. */
  readonly origin: string
  /** Starts the stream `run/<name>`, or `run/<name>.2` and so on where that is taken. */
  startRun(name: string, options?: { readonly labels?: Readonly<Record<string, unknown>> }): Promise<Run>
  /** Resolves once everything recorded so far is sealed and durable. */
  flush(): Promise<void>
  /** Seals what is pending, and returns the last seal as a signed note to hand to others. */
  checkpoint(): Promise<string>
  close(): Promise<void>
}

/**
 * Opens the ledger at a path or a URL for recording, and makes it if there is none. Under `antelog exec` it is
 * the command's ledger, and in that command's replay nothing is written.
 */
export async function openLedger(location?: string | URL): Promise<Ledger> {
  const session = Session.current()
  if (!session) return new OpenLedger(LedgerWriter.create(openStore(location)))
  if (session.terms.replay) return new ReplayLedger(session, locateInStack)
  checkSameLedger(location, session.terms.ledger)
  return new OpenLedger(LedgerWriter.create(openStore(session.terms.ledger)), session.terms.command)
}

const unclosed = new Set<OpenLedger>()

/** A script that ends, throws or calls `process.exit` without closing its ledger still loses nothing. */
function closeAtExit(): void {
  for (const ledger of unclosed) {
    try {
      ledger.closeNow()
    } catch (error) {
      process.stderr.write(`antelog: the last events were not recorded: ${messageOf(error)}\n`)
      process.exitCode ||= 2
    }
  }
}

export class OpenLedger implements Ledger {
  readonly origin: string
  private readonly bulk: BulkWriter
  private readonly outbox: Outbox
  private readonly starts = new RunStarts(() => this.bulk.takeBack())
  private readonly surroundings: Surroundings

  /** `command` is the stream of the command that starts this ledger's runs, if that is recorded. */
  constructor(
    private readonly writer: LedgerWriter,
    private readonly command?: string,
  ) {
    this.origin = writer.chain.origin
    this.bulk = new BulkWriter(writer)
    this.outbox = new Outbox(this.bulk)
    this.surroundings = { ...writer.sources, isCandidate: (stream, rev) => this.isCandidate(stream, rev) }
    if (unclosed.add(this).size === 1) process.on('exit', closeAtExit)
  }

  async startRun(
    name: string,
    options: { readonly labels?: Readonly<Record<string, unknown>> } = {},
  ): Promise<ExploratoryRun> {
    checkOptions('startRun', options)
    const { labels } = options
    return this.start(name, { labels, within: this.command ? { command: this.command, name } : undefined })
  }

  /** The same, with any `run.started`. */
  async start(name: string, data: DataOf<'run.started'>): Promise<ExploratoryRun> {
    const started = await this.starts.add(name, data)
    const line = Buffer.from(started.bytes).toString().slice(0, -1)
    const journal = new Journal({ stream: started.stream, recorded: [{ line }], outbox: this.outbox })
    return new ExploratoryRun(journal, this.surroundings)
  }

  flush(): Promise<void> {
    return this.outbox.sealed()
  }

  async checkpoint(): Promise<string> {
    await this.flush()
    return this.bulk.takeBack().checkpoint()
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  async close(): Promise<void> {
    this.closeNow()
  }

  closeNow(): void {
    if (!unclosed.delete(this)) return
    if (unclosed.size === 0) process.off('exit', closeAtExit)
    try {
      this.outbox.close()
    } finally {
      this.bulk.close()
      this.writer.close()
    }
  }

  /** A batch groups its events by run, so a parent in another run is written before its child is recorded. */
  private isCandidate(stream: string, rev: number): boolean {
    const isWritten = (): boolean => rev < (this.writer.chain.streams.get(stream)?.length ?? 0)
    if (!isWritten()) this.outbox.flush(true)
    if (!isWritten()) this.writer.refresh()
    return isWritten() && this.writer.event(formatEventName(stream, rev)).type === 'candidate'
  }
}
