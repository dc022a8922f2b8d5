import type { ErrorCode } from '../events/errors.ts'
import type { Hash } from '../events/hash.ts'
import type { EventType } from '../events/types.ts'
import type { LeafRange } from './merkle.ts'
import type { Seal } from './note.ts'

/** Consecutive events of one stream, each linked to the one before. */
export interface Links {
  readonly stream: string
  /** The first event's `rev` and `prev`. */
  readonly rev: number
  readonly prev: Hash
  count: number
  /** The last event's hash and type. */
  hash: Hash
  type: EventType
}

/** Such events where they lie in the log. Outside runs, each event is a piece of its own. */
export interface Piece extends Links {
  readonly position: number
  /** Its bytes within the chunk that holds the batch. */
  readonly start: number
  end: number
  /** Lets a reader that has no use for the data of that type pass over the piece. */
  isOfOneType?: boolean
}

export interface Fault {
  readonly position: number
  readonly code: ErrorCode
  readonly cause: string
}

/** What the chain needs of some events and their seal. Plain data, so that another thread can work it out. */
export interface Batch {
  /** The seal is the last piece. After a fault there are no more. */
  readonly pieces: Piece[]
  /** Every line but the seal. */
  readonly leaves: LeafRange
  seal?: Seal
  fault?: Fault
  /** Each blob that a line refers to, where the data was checked. */
  readonly blobs: { readonly position: number; readonly hash: Hash }[]
}
