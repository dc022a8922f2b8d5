import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Draft, Drafter } from './draft.ts'

/** A draft is cut at this size, so that batches stay small enough for every store. */
const DRAFT_BYTES = 240 * 1024
/** Four drafts share a seal and a sync. */
const FULL_BYTES = 4 * DRAFT_BYTES
/** How long an event that nobody waits for may stay unwritten. */
const LINGER_MS = 50

/** Where drafts go: a ledger's writer, or the thread that holds it. */
export interface Destination {
  /** Removes from `drafts` those that it takes, which is all unless it throws. With `durably`, they are then sealed. */
  send(drafts: Draft[], durably: boolean): void
}

/** Gathers the events of many runs into few batches. */
export class Outbox {
  private readonly waiting = new Set<Drafter>()
  private readonly unsent: Draft[] = []
  private pendingBytes = 0
  private lingerStartMs = 0
  private lingerTimer: NodeJS.Timeout | undefined
  private nextSeal: Promise<void> | undefined

  constructor(private readonly destination: Destination) {}

  /** Call before adding to `drafter`. A full outbox is sent at once, so a loop that never awaits is held back. */
  admit(drafter: Drafter, expectedBytes: number): void {
    if (this.pendingBytes >= FULL_BYTES || drafter.pendingBytes >= FULL_BYTES) this.flush()
    else if (drafter.pendingBytes >= DRAFT_BYTES) this.cut(drafter)
    if (this.pendingBytes === 0) this.lingerStartMs = performance.now()
    this.pendingBytes += expectedBytes
    this.waiting.add(drafter)
    this.lingerTimer ??= setTimeout(() => {
      this.lingerTimer = undefined
      this.flushQuietly()
    }, LINGER_MS).unref()
  }

  /** Does the timer's job in a loop that never awaits. */
  flushIfOverdue(): void {
    if (performance.now() - this.lingerStartMs > LINGER_MS) this.flushQuietly()
  }

  /** Resolves once all events so far are durable. Calls in one turn of the event loop share one sync. */
  sealed(): Promise<void> {
    this.nextSeal ??= nextTurn().then(() => {
      this.nextSeal = undefined
      this.flush(true)
    })
    return this.nextSeal
  }

  /** Drafts that were not taken, as when the lock is busy, are offered again by the next call. */
  flush(durably = false): void {
    for (const drafter of this.waiting) if (drafter.pendingBytes > 0) this.unsent.push(drafter.take())
    this.waiting.clear()
    this.destination.send(this.unsent, durably)
    this.pendingBytes = 0
  }

  /** Sends what is left. The outbox then counts as full, so a later event meets the closed destination at once. */
  close(): void {
    clearTimeout(this.lingerTimer)
    try {
      this.flush(true)
    } finally {
      this.pendingBytes = FULL_BYTES
    }
  }

  private cut(drafter: Drafter): void {
    const draft = drafter.take()
    this.unsent.push(draft)
    for (const bytes of draft.blobs.values()) this.pendingBytes += bytes.length
  }

  private flushQuietly(): void {
    try {
      if (this.waiting.size > 0) this.flush()
    } catch {
      // The drafts are kept, so the caller's next flush meets the same failure.
      this.pendingBytes = FULL_BYTES
    }
  }
}
