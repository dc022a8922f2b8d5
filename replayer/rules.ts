import * as E from 'fp-ts/lib/Either.js'
import { checkConclusion, conclude, type FinishedRun } from '../domain/conclusion.ts'
import { broken, HOLDS, type Ruling } from '../domain/ruling.ts'
import { AFTER_FINISH, checkRunEvent, checkRunOrder } from '../domain/run-rules.ts'
import { evolveRun, initialRun, type RunState, readsData } from '../domain/run-state.ts'
import { type PlannedRun, phaseOf } from '../domain/schedule.ts'
import { checkSource } from '../domain/source.ts'
import { checkStart, lacksInput } from '../domain/start.ts'
import { decodeValue, type ValueSources } from '../events/decode.ts'
import { type Hash, NO_HASH } from '../events/hash.ts'
import { dataTextOf, parseLine, typeOfLine } from '../events/line.ts'
import { studyIdOf } from '../events/names.ts'
import type { DataOf, RunEventType, RunFact } from '../events/types.ts'
import type { Batch, Piece } from '../ledger/batch.ts'
import type { Chain } from '../ledger/chain.ts'
import type { Chunk } from '../ledger/chunks.ts'
import { textOfPiece } from '../ledger/chunks.ts'
import { breachAt } from '../ledger/damage.ts'
import { finishedRunOf, type Study, studyOf } from '../projections/study.ts'

/** Receipts, and how many of them have a seal between them and their commit. */
export interface Answers {
  total: number
  sealed: number
}

export interface CheckedStudy {
  study: Study
  readonly finished: Map<string, FinishedRun>
  /** By phase. */
  readonly answers: Map<string, Answers>
}

interface Planned {
  readonly owner: CheckedStudy
  readonly run: PlannedRun
}

interface OpenRun {
  readonly state: RunState
  readonly planned: Planned | undefined
  readonly answers: Answers
  readonly mustSeal: boolean
  /** The batch that last held its events, and its first rev there. Every earlier rev is under a seal. */
  batch: Batch | undefined
  sealedRevs: number
}

/** Applies the domain's rules to a log's batches in order. It runs no recorded code. */
export class RuleChecker {
  readonly studies = new Map<string, CheckedStudy>()
  readonly open = new Map<string, OpenRun>()
  readonly exploratory = { runs: 0, answers: { total: 0, sealed: 0 } }
  /** Receipts that close a commit without knowing what came of it. */
  uncertain = 0
  private readonly planned = new Map<string, Planned>()
  /** Kept after a run has finished, since a later candidate may descend from one of its own. */
  private readonly candidates = new Map<string, ReadonlyMap<number, string>>()

  constructor(
    private readonly chain: Chain,
    private readonly sources: ValueSources,
  ) {}

  visit(batch: Batch, chunk: Chunk): void {
    for (const piece of batch.pieces) {
      if (piece.stream.startsWith('run/')) this.visitRun(piece, batch, chunk)
      else if (piece.stream.startsWith('study/')) this.visitStudy(piece, textOfPiece(chunk, piece))
    }
  }

  private readonly isCandidate = (stream: string, rev: number): boolean =>
    (this.open.get(stream)?.state.lineages.candidates ?? this.candidates.get(stream))?.has(rev) ?? false

  private visitStudy(piece: Piece, line: string): void {
    const id = studyIdOf(piece.stream)
    const { type, data } = parseLine(line, this.sources)
    if (type === 'study.frozen') {
      const study = studyOf(id, data, piece.hash, piece.position)
      if (id.replace(/\.[1-9]\d*$/, '') !== study.plan.name) {
        enforce(broken('plan', `its plan is named ${study.plan.name}`), piece, 0)
      }
      enforce(
        checkSource(study.plan, (stream) => this.planned.get(stream)?.owner.finished.get(stream)),
        piece,
        0,
      )
      const early = study.runs.find(
        ({ stream }) => (this.chain.streams.get(stream)?.spans[0]?.[1] ?? Infinity) < piece.position,
      )
      if (early) enforce(broken('plan', `its run ${early.stream} began before this freeze`), piece, 0)
      const owner = {
        study,
        finished: new Map(),
        answers: new Map(study.plan.phases.map(({ name }) => [name, { total: 0, sealed: 0 }])),
      }
      this.studies.set(id, owner)
      for (const run of study.runs) this.planned.set(run.stream, { owner, run })
    } else if (type === 'study.concluded') {
      const owner = this.studies.get(id)!
      enforce(checkEnd(owner, data), piece, 0)
      owner.study = { ...owner.study, conclusion: data }
    }
  }

  private visitRun(piece: Piece, batch: Batch, chunk: Chunk): void {
    const run = piece.rev === 0 ? this.begin(piece) : this.open.get(piece.stream)
    if (!run) return enforce(AFTER_FINISH, piece, 0)
    if (run.batch !== batch) Object.assign(run, { batch, sealedRevs: piece.rev })
    const { state } = run
    // Events that change no state get the same ruling one after another.
    if (piece.isOfOneType && !readsData(state, piece.type as RunEventType)) {
      return enforce(checkRunOrder(state, piece.type as RunEventType, piece.rev), piece, 0)
    }
    const text = chunk.bytes.toString('utf8', piece.start, piece.end)
    for (let index = 0, start = 0; index < piece.count; index++) {
      const end = text.indexOf('\n', start)
      const line = text.slice(start, end)
      start = end + 1
      const type = typeOfLine(line) as RunEventType
      const rev = piece.rev + index
      if (!readsData(state, type)) {
        enforce(checkRunOrder(state, type, rev), piece, index)
        continue
      }
      const fact = { type, data: decodeValue(dataTextOf(line)) } as RunFact
      enforce(checkRunEvent(state, fact, rev, this.isCandidate), piece, index)
      if (fact.type === 'run.started') enforce(startRun(run, fact.data), piece, index)
      if (fact.type === 'receipt') this.countAnswer(run, fact.data, piece, index)
      evolveRun(state, fact, rev)
    }
    if (piece.type === 'run.finished') this.end(run, piece.hash)
  }

  private begin(piece: Piece): OpenRun {
    const planned = this.planned.get(piece.stream)
    if (piece.prev !== (planned?.owner.study.hash ?? NO_HASH)) {
      const cause = planned
        ? `it bears the name of a run of ${planned.owner.study.id}, but does not follow from that freeze`
        : 'it is not a run of the frozen plan that it follows from'
      enforce(broken('plan', cause), piece, 0)
    }
    if (!planned) this.exploratory.runs++
    const scope = planned && { plan: planned.owner.study.plan, labels: planned.run.labels }
    const run = {
      state: initialRun(piece.stream, scope),
      planned,
      answers: planned?.owner.answers.get(planned.run.labels.phase) ?? this.exploratory.answers,
      mustSeal: scope !== undefined && phaseOf(scope.plan, scope.labels).sealed,
      batch: undefined,
      sealedRevs: 0,
    }
    this.open.set(piece.stream, run)
    return run
  }

  private countAnswer(run: OpenRun, { of, uncertain }: DataOf<'receipt'>, piece: Piece, index: number): void {
    run.answers.total++
    if (uncertain) this.uncertain++
    if (of < run.sealedRevs) run.answers.sealed++
    else if (run.mustSeal)
      enforce(
        broken('plan', 'the plan asks for a seal between each commit and its receipt, and there is none'),
        piece,
        index,
      )
  }

  private end({ state, planned }: OpenRun, hash: Hash): void {
    const { stream, candidates } = state.lineages
    this.open.delete(stream)
    this.uncertain += state.open.size
    if (candidates.size > 0) this.candidates.set(stream, candidates)
    planned?.owner.finished.set(stream, finishedRunOf(state, hash))
  }
}

function startRun({ state, planned }: OpenRun, started: DataOf<'run.started'>): Ruling {
  if (!planned)
    return started.inputs?.length ? broken('heldOut', 'only a frozen plan can give a run inputs') : HOLDS
  state.lacksInput = lacksInput(planned.run, started)
  return checkStart(planned.run, started, (stream) => planned.owner.finished.get(stream))
}

function checkEnd({ study, finished }: CheckedStudy, given: DataOf<'study.concluded'>): Ruling {
  if (study.conclusion) return broken('conclusion', 'the study is concluded already')
  const missing = study.runs.find(({ stream }) => !finished.has(stream))
  if (missing) return broken('conclusion', `the planned run ${missing.stream} is missing or unfinished`)
  return checkConclusion(
    given,
    conclude(
      study.plan,
      study.runs.map(({ stream }) => finished.get(stream)!),
    ),
  )
}

function enforce(ruling: Ruling, piece: Piece, index: number): void {
  if (E.isLeft(ruling)) throw breachAt(piece, index, ruling.left.rule, ruling.left.cause)
}
