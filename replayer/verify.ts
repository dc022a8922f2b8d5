import { AntelogError, type ErrorReport, EXIT_STATUS, reportError } from '../events/errors.ts'
import type { Hash } from '../events/hash.ts'
import type { Verdict } from '../events/types.ts'
import type { Batch } from '../ledger/batch.ts'
import { type Chain, emptyChain } from '../ledger/chain.ts'
import type { Chunk } from '../ledger/chunks.ts'
import { textOfPiece } from '../ledger/chunks.ts'
import { LedgerReader, type StoredEvent } from '../ledger/reader.ts'
import type { Store } from '../ledger/store.ts'
import type { WorkOptions } from '../ledger/threads.ts'
import { Walk } from '../ledger/walk.ts'
import { walkAhead } from '../ledger/walk-ahead.ts'
import type { Outside, TrustOptions } from './anchors.ts'
import { BlobChecker } from './blob-checker.ts'
import { checkOutside, parseTrust } from './outside.ts'
import { RefereeChecker, type Refereeing } from './refereeing.ts'
import { type Answers, type CheckedStudy, RuleChecker } from './rules.ts'

export interface VerifyOptions extends TrustOptions, WorkOptions {}

export interface VerifiedStudy {
  readonly id: string
  readonly planned: number
  readonly finished: number
  readonly failed: number
  /** Both are recomputed, and absent until the study is concluded. */
  readonly outcome: Hash | undefined
  readonly verdicts: Readonly<Record<string, Verdict>> | undefined
  readonly answers: Readonly<Answers>
  readonly referee: Refereeing | undefined
}

/** Where the ledger is damaged, the counts are of what is whole before the fault. */
export interface Verification extends Readonly<Outside> {
  /** `contradicted` is a ledger that is whole in itself, but not what the reader's checkpoint or key says. */
  readonly status: 'intact' | 'interrupted' | 'contradicted' | 'damaged'
  readonly fault: ErrorReport | undefined
  readonly trustedReferee: string | undefined
  readonly origin: string
  /** Lines, seals too. */
  readonly events: number
  readonly seals: number
  readonly blobs: number
  /** Blobs that the log refers to, and says were deleted. */
  readonly withdrawn: readonly { readonly hash: Hash; readonly reason: string }[]
  /** The size of an interrupted ledger's broken last batch. */
  readonly tailBytes: number
  readonly studies: readonly VerifiedStudy[]
  readonly exploratoryRuns: number
  /** Runs with no `run.finished`: still going, or killed. */
  readonly unfinishedRuns: number
  /** Commits with no known answer. Each is charged its reserve. */
  readonly uncertainActions: number
  /** Of the whole ledger, and of its exploratory runs alone. */
  readonly answers: Readonly<Answers>
  readonly exploratoryAnswers: Readonly<Answers>
}

/** What `verify` found, with what it read on the way, so that an audit need trust no cache either. */
export interface Verified {
  readonly verification: Verification
  readonly reader: LedgerReader
  readonly studies: ReadonlyMap<string, CheckedStudy>
}

const PATIENCE_MS = 500

/** Checks every line, link, seal, blob and rule. It trusts no cache and runs no recorded code. */
export async function verifyStore(
  store: Store,
  options: VerifyOptions = {},
  onPassed?: (chain: Chain, batch: Batch, chunk: Chunk) => void,
): Promise<Verified> {
  const trust = await parseTrust(options)
  const reader = new LedgerReader(store, emptyChain())
  const rules = new RuleChecker(reader.chain, reader.sources)
  const referees = new RefereeChecker(reader.chain, rules.studies)
  const blobs = new BlobChecker(store)
  const timestamps: StoredEvent<'timestamp'>[] = []
  const whole = { events: 0, seals: 0 }
  let tail: Buffer | undefined
  let fault: ErrorReport | undefined
  try {
    const visit = (batch: Batch, chunk: Chunk): void => {
      blobs.visit(batch)
      rules.visit(batch, chunk)
      referees.visit(batch, chunk)
      onPassed?.(reader.chain, batch, chunk)
      for (const piece of batch.pieces) {
        if (piece.type === 'timestamp')
          timestamps.push(
            reader.parse({
              position: piece.position,
              line: textOfPiece(chunk, piece),
            }) as StoredEvent<'timestamp'>,
          )
      }
      whole.events = reader.chain.cursor.position
      whole.seals++
    }
    const walk = new Walk(store, reader.chain, { deep: true, patienceMs: PATIENCE_MS, visit })
    await walkAhead(walk, options)
    tail = walk.finish()
    if (tail) blobs.checkSealedBefore(reader.chain.cursor)
  } catch (error) {
    if (!(error instanceof AntelogError) || EXIT_STATUS[error.code] !== 1) throw error
    fault = reportError(error, 'damaged')
  }

  const studies = [...rules.studies.values()].map((checked) => summarize(checked, referees))
  const outside = fault
    ? { contradictions: [], anchors: [], uncheckedTimestamps: 0 }
    : await checkOutside(
        reader,
        trust,
        studies.map(({ referee }) => referee?.key),
        timestamps,
      )
  const unbroken = outside.contradictions.length > 0 ? 'contradicted' : tail ? 'interrupted' : 'intact'
  const verification: Verification = {
    status: fault ? 'damaged' : unbroken,
    fault,
    ...outside,
    trustedReferee: options.referee,
    origin: reader.chain.origin,
    ...whole,
    blobs: blobs.checked.size,
    withdrawn: [...blobs.withdrawn.values()].map(({ hash, reason }) => ({ hash, reason })),
    tailBytes: tail?.length ?? 0,
    studies,
    exploratoryRuns: rules.exploratory.runs,
    unfinishedRuns: rules.open.size,
    uncertainActions: [...rules.open.values()].reduce(
      (count, { state }) => count + state.open.size,
      rules.uncertain,
    ),
    exploratoryAnswers: rules.exploratory.answers,
    answers: addAnswers([rules.exploratory.answers, ...studies.map(({ answers }) => answers)]),
  }
  return { verification, reader, studies: rules.studies }
}

function summarize({ study, finished, answers }: CheckedStudy, referees: RefereeChecker): VerifiedStudy {
  const { outcome, verdicts } = study.conclusion ?? {}
  return {
    id: study.id,
    planned: study.runs.length,
    finished: finished.size,
    failed: [...finished.values()].filter(({ status }) => status === 'failed').length,
    outcome,
    verdicts,
    answers: addAnswers([...answers.values()]),
    referee: referees.summarize(study.id),
  }
}

function addAnswers(all: readonly Answers[]): Answers {
  return all.reduce((sum, { total, sealed }) => ({ total: sum.total + total, sealed: sum.sealed + sealed }), {
    total: 0,
    sealed: 0,
  })
}
