// What passes between the thread that holds the ledger and the workers that run a study's code.
import type { MessagePort } from 'node:worker_threads'
import type { PlannedRun } from '../domain/schedule.ts'
import type { ErrorReport } from '../events/errors.ts'
import type { SecretSeeds } from '../ledger/attestation.ts'
import type { Span } from '../ledger/chain.ts'
import type { Draft } from '../ledger/draft.ts'
import type { Performed } from './perform.ts'
import type { Question } from './referee/protocol.ts'
import type { SupplyMap } from './supplies.ts'

/** A recording, and a resume, go on past the journal's end. Only `tolerant` and `blind` allow the plan's tolerances. */
export type Mode = 'record' | 'exact' | 'tolerant' | 'blind' | 'blind-exact'

export interface WorkerSetup {
  readonly location: string
  readonly code: string
  /** As canonical text. */
  readonly plan: string
  readonly mode: Mode
  /** What the plan's referee has revealed. */
  readonly secretSeeds: SecretSeeds | undefined
  readonly signals: Int32Array
}

/** The cells of `signals`. */
export const SIGNAL = {
  /** How many `drafts` messages have been made durable. */
  acknowledged: 0,
  /** A count of signs of life. */
  heartbeat: 1,
  /** 1 once the present run has called outside. */
  calling: 2,
  /** 1 once the worker is to end, as soon as no such call is in flight. */
  stopping: 3,
} as const

export interface Task {
  readonly run: PlannedRun
  /** Where the run's events lie, or for a run that has only just started, its one line. */
  readonly recorded: readonly Span[] | string
  readonly supplies: SupplyMap
}

export type WorkerMessage =
  | { readonly kind: 'ready' }
  | { readonly kind: 'drafts'; readonly drafts: Draft[] }
  | { readonly kind: 'performed'; readonly performed: Performed; readonly elapsedMs: number }
  | { readonly kind: 'question'; readonly question: Question; readonly replyTo: MessagePort }
  | { readonly kind: 'fatal'; readonly error: ErrorReport }
