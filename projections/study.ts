import * as E from 'fp-ts/lib/Either.js'
import type { FinishedRun } from '../domain/conclusion.ts'
import { checkPlan } from '../domain/plan.ts'
import { evolveRun, initialRun, type RunState } from '../domain/run-state.ts'
import { type PlannedRun, scheduleRuns } from '../domain/schedule.ts'
import { AntelogError } from '../events/errors.ts'
import type { Hash } from '../events/hash.ts'
import { studyStream, suggest } from '../events/names.ts'
import type { DataOf, RunFact, Status } from '../events/types.ts'
import { refereeStream, type SecretSeeds } from '../ledger/attestation.ts'
import type { StreamHead } from '../ledger/chain.ts'
import type { LedgerReader } from '../ledger/reader.ts'

/** One version of a study, as frozen. */
export interface Study extends DataOf<'study.frozen'> {
  readonly id: string
  /** Of its `study.frozen`. */
  readonly hash: Hash
  readonly position: number
  readonly runs: readonly PlannedRun[]
  readonly conclusion: DataOf<'study.concluded'> | undefined
}

/** In the order of freezing. */
export function studyIds(reader: LedgerReader): string[] {
  return [...reader.chain.freezes.values()]
}

/** By the stream's head, which lasts as long as its chain. A report asks for one study thousands of times. */
const known = new WeakMap<StreamHead, { readonly length: number; readonly study: Study }>()

export function readStudy(reader: LedgerReader, id: string): Study {
  const hash = freezeOf(reader, id)
  const head = reader.head(studyStream(id))
  if (known.get(head)?.length !== head.length)
    known.set(head, { length: head.length, study: parseStudy(reader, id, hash) })
  return known.get(head)!.study
}

function parseStudy(reader: LedgerReader, id: string, hash: Hash): Study {
  const [frozen, concluded] = reader.events(studyStream(id))
  const conclusion = concluded?.data as Study['conclusion']
  return { ...studyOf(id, frozen!.data as DataOf<'study.frozen'>, hash, frozen!.position), conclusion }
}

/** The plan alone, which spares scheduling its runs and reading its conclusion. */
export function readPlan(reader: LedgerReader, id: string): Study['plan'] {
  freezeOf(reader, id)
  const [frozen] = reader.events(studyStream(id), ['study.frozen'])
  return frozen!.data.plan
}

function freezeOf(reader: LedgerReader, id: string): Hash {
  const [hash] = [...reader.chain.freezes].find(([, frozen]) => frozen === id) ?? []
  if (!hash)
    throw new AntelogError(
      'not-found',
      `there is no study ${JSON.stringify(id)}.${suggest(id, studyIds(reader))}`,
    )
  return hash
}

/** Throws where the frozen plan does not agree with itself. */
export function studyOf(id: string, frozen: DataOf<'study.frozen'>, hash: Hash, position: number): Study {
  const checked = checkPlan(frozen.plan)
  if (E.isLeft(checked)) {
    const { field, cause, rule } = checked.left
    throw new AntelogError(
      'rule-broken',
      `position ${position}: the plan of ${id} has a wrong ${field}: ${cause}`,
      { position, rule, field },
    )
  }
  const { plan, code, sources } = frozen
  return { plan, code, sources, id, hash, position, runs: scheduleRuns(plan, id), conclusion: undefined }
}

/** The seeds that the study's worlds really had, once its referee has revealed them. */
export function readSecretSeeds(reader: LedgerReader, { id }: Study): SecretSeeds | undefined {
  if (!reader.chain.streams.has(refereeStream(id))) return undefined
  const [revealed] = reader.events(refereeStream(id), ['referee.revealed'])
  return revealed?.data.seeds
}

export function isFinished(reader: LedgerReader, stream: string): boolean {
  return reader.chain.streams.get(stream)?.type === 'run.finished'
}

/** Folds a planned run's events, as far as they go. */
function readRun(reader: LedgerReader, study: Study, { stream, labels }: PlannedRun): RunState {
  const state = initialRun(stream, { plan: study.plan, labels })
  for (const event of reader.events(stream)) evolveRun(state, event as RunFact, event.rev)
  return state
}

export function finishedRunOf({ tally, outputs }: RunState, hash: Hash): FinishedRun {
  return { hash, status: tally.status as Status, outputs, tally }
}

/** The finished runs of a study, each read from the log when first asked for. */
export class FinishedRuns {
  private readonly known = new Map<string, FinishedRun>()
  private readonly planned: ReadonlyMap<string, PlannedRun>

  constructor(
    private readonly reader: LedgerReader,
    private readonly study: Study,
  ) {
    this.planned = new Map(study.runs.map((run) => [run.stream, run]))
  }

  readonly get = (stream: string): FinishedRun | undefined => {
    if (!this.known.has(stream) && isFinished(this.reader, stream)) {
      const state = readRun(this.reader, this.study, this.planned.get(stream)!)
      this.known.set(stream, finishedRunOf(state, this.reader.head(stream).hash))
    }
    return this.known.get(stream)
  }

  /** For a run whose tally is at hand already. */
  set(run: FinishedRun): void {
    this.known.set(run.tally.stream, run)
  }

  /** In plan order. */
  all(): FinishedRun[] {
    return this.study.runs.flatMap(({ stream }) => this.get(stream) ?? [])
  }
}
