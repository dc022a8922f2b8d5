// KurrentDB has no locks, so writers tell each other what they hold or wait for, in a stream that is no part of the ledger.
// Leases only keep writers out of each other's way. What keeps the log right is the exact revision of each append.
import { randomUUID } from 'node:crypto'
import { ANY, BACKWARDS, END } from '@kurrent/kurrentdb-client'
import { asBinary, type Stored, type Streams } from './streams.ts'

/** A writer that has said nothing for this long, by the server's clock, is taken for dead. */
const LEASE_MS = 10_000
const RENEW_MS = LEASE_MS / 4
/** Enough to hold the last word of every live writer. */
export const LEASE_EVENTS = 1000

/** All that one writer wants. Each name has a ticket: the revision that first asked for it, or null for this one. */
interface Wishes {
  readonly writer: string
  readonly tickets: [name: string, ticket: number | null][]
}

export class Leases {
  private readonly writer = randomUUID()
  private readonly mine = new Map<string, number | null>()
  private readonly others = new Map<string, { tickets: Map<string, number>; createdMs: number }>()
  private revision: number | undefined
  private serverMs = 0
  private postedMs = Number.NEGATIVE_INFINITY
  private posting: Promise<unknown> = Promise.resolve()
  private readonly renewal = setInterval(() => this.mine.size > 0 && this.post().catch(() => {}), RENEW_MS)

  constructor(
    private readonly streams: Streams,
    readonly stream: string,
  ) {}

  /** Whether no live writer asked for `name` before this one. If this one has not asked, whether none has at all. */
  isFirst(name: string): boolean {
    const mine = this.mine.get(name) ?? Number.POSITIVE_INFINITY
    return [...this.others.values()].every(({ tickets }) => (tickets.get(name) ?? mine) >= mine)
  }

  has(name: string): boolean {
    return this.mine.has(name)
  }

  async ask(name: string): Promise<void> {
    this.mine.getOrInsert(name, null)
    await this.post()
    await this.look()
  }

  async giveUp(...names: string[]): Promise<void> {
    if (names.filter((name) => this.mine.delete(name)).length > 0) await this.post()
  }

  giveUpAll(): Promise<void> {
    return this.giveUp(...this.mine.keys())
  }

  /** Reads what the others have said since. */
  async look(): Promise<void> {
    // Only a new event shows the server's time, without which the dead would never expire.
    if (this.others.size > 0 && performance.now() - this.postedMs > RENEW_MS) await this.post()
    const events =
      this.revision === undefined
        ? (
            await this.streams.read<Wishes>(this.stream, {
              direction: BACKWARDS,
              fromRevision: END,
              maxCount: LEASE_EVENTS,
            })
          )?.reverse()
        : await this.streams.read<Wishes>(this.stream, { fromRevision: BigInt(this.revision + 1) })
    for (const event of events ?? []) this.hear(event)
    for (const [writer, { createdMs }] of this.others)
      if (this.serverMs - createdMs > LEASE_MS) this.others.delete(writer)
  }

  stop(): void {
    clearInterval(this.renewal)
  }

  private hear({ revision, createdMs, metadata }: Stored<Wishes>): void {
    this.revision = revision
    this.serverMs = createdMs
    if (!metadata?.tickets || metadata.writer === this.writer) return
    const tickets = new Map(metadata.tickets.map(([name, ticket]) => [name, ticket ?? revision]))
    if (tickets.size > 0) this.others.set(metadata.writer, { tickets, createdMs })
    else this.others.delete(metadata.writer)
  }

  /** One at a time, so that a renewal never overtakes a later word. */
  private post(): Promise<void> {
    const posted = this.posting.then(async () => {
      const metadata: Wishes = { writer: this.writer, tickets: [...this.mine] }
      const event = asBinary({ id: randomUUID(), type: 'leases', data: new Uint8Array(), metadata })
      const { nextExpectedRevision } = await this.streams.client.appendToStream(this.stream, event, {
        streamState: ANY,
      })
      this.postedMs = performance.now()
      for (const [name, ticket] of metadata.tickets)
        if (ticket === null && this.mine.has(name)) this.mine.set(name, Number(nextExpectedRevision))
    })
    this.posting = posted.catch(() => {})
    return posted
  }
}
