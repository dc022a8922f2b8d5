import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Tolerances } from '../domain/compare.ts'
import { textOf } from '../events/bytes.ts'
import type { Attachments } from '../events/encode.ts'
import { AntelogError } from '../events/errors.ts'
import { type Hash, hashLine } from '../events/hash.ts'
import { dataTextOf, typeOfLine } from '../events/line.ts'
import type { DataOf, EventType } from '../events/types.ts'
import { Drafter } from '../ledger/draft.ts'
import type { StoredLine } from '../ledger/lines.ts'
import type { Outbox } from '../ledger/outbox.ts'
import {
  absenceOf,
  type Divergence,
  describeDivergence,
  type Mismatch,
  mismatchOf,
  placeMismatch,
} from './divergence.ts'

export interface JournalOptions {
  readonly stream: string
  /** What the log already holds of the run, from rev 0. */
  readonly recorded: Iterable<Pick<StoredLine, 'line'>>
  /** Where events beyond the record go. A replay has none. */
  readonly outbox?: Outbox
  readonly tolerances?: Tolerances
  /** The record is all that the code did, even if the run was never finished. */
  readonly isWhole?: boolean
  /** Finds the user's line in a stack trace. */
  readonly locate?: (stack: string) => string | undefined
  /** A sign of life, for a watchdog on another thread. */
  readonly onEvent?: () => void
}

/** An event's canonical data, valid only during the call that it is passed to. */
export interface Encoded {
  readonly bytes: Uint8Array
  /** The same, where the caller has it as text already. */
  readonly text: string | undefined
  readonly attachments: Attachments
}

/** The bytes of a line beside its data and its stream's name, roughly. */
const ENVELOPE_BYTES = 120

/**
 * A run's events: those in the log, and then new ones. Recording, resuming and replaying differ only in
 * how much of the journal is there at the start.
 */
export class Journal {
  readonly stream: string
  /** Of the next event. */
  rev = 0
  /** The recorded line at `rev`, while there is one. */
  next: string | undefined
  /** Events that matched only within a tolerance. */
  tolerated = 0
  /** Once set, it is thrown by every call, so that user code cannot catch it and go on. */
  halt: AntelogError | undefined
  divergence: Divergence | undefined
  private readonly recorded: Iterator<Pick<StoredLine, 'line'>>
  private last = ''
  private steps = 0
  private drafter: Drafter | undefined

  constructor(private readonly options: JournalOptions) {
    this.stream = options.stream
    this.recorded = options.recorded[Symbol.iterator]()
    this.next = this.recorded.next().value?.line
  }

  /** The hash of the last event. */
  get hash(): Hash {
    return this.drafter?.prev ?? hashLine(this.last)
  }

  /** Compares the event with the record, or writes it where the record has ended. */
  append(type: EventType, { bytes, text, attachments }: Encoded): void {
    if (this.halt) throw this.halt
    this.options.onEvent?.()
    const { next } = this
    const { outbox } = this.options
    if (next === undefined && outbox) {
      this.drafter ??= new Drafter(this.stream, this.rev, this.hash)
      outbox.admit(this.drafter, bytes.length + this.stream.length + ENVELOPE_BYTES)
      this.drafter.append(type, bytes, attachments)
      this.rev++
      // A commit stays with its answer, unless a seal between them is asked for.
      if (type !== 'commit' && type !== 'probe') outbox.flushIfOverdue()
      return
    }
    const data = text ?? textOf(bytes)
    if (next === undefined || dataTextOf(next) !== data || typeOfLine(next) !== type)
      this.compareLoosely(type, data)
    if (type === 'commit') this.steps++
    this.pass()
  }

  /** Moves past the recorded line. */
  pass(): void {
    this.last = this.next!
    this.next = this.recorded.next().value?.line
    this.rev++
    if (this.options.outbox || !this.isCutShort()) return
    this.halt = new AntelogError('incomplete', `the record of ${this.stream} ends here`)
  }

  /** No more events will come, so a recorded one that remains is a divergence. */
  end(): void {
    if (this.next !== undefined && !this.halt) this.diverge(absenceOf(typeOfLine(this.next)))
  }

  /** How the run ended, if that is the next recorded event. */
  recordedEnd(): DataOf<'run.finished'> | undefined {
    return this.next?.endsWith('"run.finished"}') ? JSON.parse(this.next).data : undefined
  }

  /** Resolves once all events so far are durable, and never before the next turn of the event loop. */
  sealed(): Promise<void> {
    return this.options.outbox?.sealed() ?? nextTurn()
  }

  /** A replay can go no further than a run that was killed, or was stopped from outside. */
  private isCutShort(): boolean {
    if (this.next === undefined) return !this.options.isWhole && typeOfLine(this.last) !== 'run.finished'
    return this.recordedEnd()?.stopped === true
  }

  private compareLoosely(type: EventType, data: string): void {
    const mismatch = mismatchOf(this.next, type, data, this.options.tolerances ?? {})
    if (!mismatch) return void this.tolerated++
    throw this.diverge(mismatch, this.options.locate?.(deepStack()))
  }

  private diverge(mismatch: Mismatch, site?: string): AntelogError {
    const step = mismatch.type === 'receipt' ? Math.max(0, this.steps - 1) : this.steps
    this.divergence = placeMismatch(mismatch, this.stream, this.rev, step, site)
    this.halt = new AntelogError('diverged', describeDivergence(this.divergence), {
      event: this.divergence.event,
      field: mismatch.field,
    })
    return this.halt
  }
}

function deepStack(): string {
  const limit = Error.stackTraceLimit
  Error.stackTraceLimit = 50
  const { stack = '' } = new Error()
  Error.stackTraceLimit = limit
  return stack
}
