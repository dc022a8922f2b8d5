import * as E from 'fp-ts/lib/Either.js'
import { AntelogError, messageOf } from '../events/errors.ts'
import { fields, Name, Values } from '../events/fields.ts'
import { formatEventName, studyStream, versionName } from '../events/names.ts'
import type { DataOf } from '../events/types.ts'
import { validate } from '../events/validate.ts'
import type { Chain } from '../ledger/chain.ts'
import { type Draft, draftEvent } from '../ledger/draft.ts'
import { Outbox } from '../ledger/outbox.ts'
import { openStore } from '../ledger/stores/open.ts'
import { LedgerWriter } from '../ledger/writer.ts'
import type { Run } from './api.ts'
import { locateInStack, ReplayLedger } from './exec/replay-ledger.ts'
import { checkSameLedger, Session } from './exec/session.ts'
import { ExploratoryRun } from './exploratory.ts'
import { Journal } from './journal.ts'
import type { Surroundings } from './run-log.ts'

export interface Ledger {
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

const RunOptions = fields({ name: Name }, { labels: Values })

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
  private readonly outbox: Outbox
  private readonly surroundings: Surroundings

  /** `command` is the stream of the command that starts this ledger's runs, if that is recorded. */
  constructor(
    private readonly writer: LedgerWriter,
    private readonly command?: string,
  ) {
    this.origin = writer.chain.origin
    this.outbox = new Outbox({ send: (drafts) => writer.send(drafts) })
    this.surroundings = { ...writer.sources, isCandidate: (stream, rev) => this.isCandidate(stream, rev) }
    if (unclosed.add(this).size === 1) process.on('exit', closeAtExit)
  }

  async startRun(
    name: string,
    { labels }: { readonly labels?: Readonly<Record<string, unknown>> } = {},
  ): Promise<ExploratoryRun> {
    return this.start(name, { labels, within: this.command ? { command: this.command, name } : undefined })
  }

  /** The same, with any `run.started`. */
  start(name: string, data: DataOf<'run.started'>): ExploratoryRun {
    const checked = validate(RunOptions, { name, labels: data.labels })
    if (E.isLeft(checked)) throw new AntelogError('bad-value', `${checked.left.field}: ${checked.left.cause}`)
    if (!name.isWellFormed())
      throw new AntelogError('bad-value', 'name holds a lone surrogate, which is not valid Unicode')
    let started!: Draft
    this.writer.commit((chain) => {
      started = draftEvent(chain, freeStream(chain, name), { type: 'run.started', data })
      return { drafts: [started] }
    })
    const line = Buffer.from(started.bytes).toString().slice(0, -1)
    const journal = new Journal({ stream: started.stream, recorded: [{ line }], outbox: this.outbox })
    return new ExploratoryRun(journal, this.surroundings)
  }

  flush(): Promise<void> {
    return this.outbox.sealed()
  }

  async checkpoint(): Promise<string> {
    await this.flush()
    return this.writer.checkpoint()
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
      this.writer.close()
    }
  }

  /** A batch groups its events by run, so a parent in another run is written before its child is recorded. */
  private isCandidate(stream: string, rev: number): boolean {
    const isWritten = (): boolean => rev < (this.writer.chain.streams.get(stream)?.length ?? 0)
    if (!isWritten()) this.outbox.flush()
    if (!isWritten()) this.writer.refresh()
    return isWritten() && this.writer.event(formatEventName(stream, rev)).type === 'candidate'
  }
}

/** Finds a free number by doubling and halving, since one name may have been used 100,000 times. */
function freeStream({ streams }: Chain, name: string): string {
  const [first] = name.split('/')
  if (first !== name && streams.has(studyStream(first!))) {
    throw new AntelogError(
      'refused',
      `run names that begin with "${first}/" belong to the study ${first}. Choose another`,
    )
  }
  const streamOf = (version: number): string => `run/${versionName(name, version)}`
  let [taken, free] = [0, 1]
  while (streams.has(streamOf(free))) [taken, free] = [free, 2 * free]
  while (free - taken > 1) {
    const middle = Math.floor((taken + free) / 2)
    if (streams.has(streamOf(middle))) taken = middle
    else free = middle
  }
  return streamOf(free)
}
