import { reportError } from '../events/errors.ts'
import type { Store } from '../ledger/store.ts'
import { noSuch } from '../projections/no-such.ts'
import { type Results, readResults } from '../projections/results.ts'
import { type EvidenceReport, evidenceOf, reportEvidence, weighFinding } from './evidence.ts'
import { type Replay, replayStudy } from './replay.ts'
import type { CheckedStudy } from './rules.ts'
import { checkTrusted } from './trust.ts'
import { type Verification, type Verified, type VerifyOptions, verifyStore } from './verify.ts'

export interface AuditOptions extends VerifyOptions {
  /** Run recorded code that is neither this user's nor built in. */
  readonly allowCode?: boolean
  /** Replay only these. The whole ledger is still verified, and the others are listed as not replayed. */
  readonly studies?: readonly string[]
}

export interface AuditedStudy {
  readonly results: Results
  /** Why its code was not run. */
  readonly refusal?: string
  /** The withdrawn blob, or the missing program or package, that kept it from being replayed. */
  readonly lack?: string
  readonly replay?: Replay
  readonly blindReplay?: Replay
}

export interface Audit extends EvidenceReport {
  /** Where several apply, the last of these. */
  readonly status: 'passed' | 'incomplete' | 'refused' | 'failed'
  readonly verification: Verification
  readonly studies: readonly AuditedStudy[]
}

/** Verifies a ledger, replays each study both ways, and recomputes its results. */
export async function auditStore(store: Store, options: AuditOptions = {}): Promise<Audit> {
  const verified = await verifyStore(store, options)
  const { verification } = verified
  const studies: AuditedStudy[] = []
  const ids = verification.status === 'damaged' ? [] : [...verified.studies.keys()]
  const stray = !verification.fault && options.studies?.find((id) => !ids.includes(id))
  if (stray) throw noSuch('study', stray, ids)
  for (const id of ids.filter((one) => options.studies?.includes(one) ?? true))
    studies.push(await auditStudy(verified, verified.studies.get(id)!, options))
  const replayed = new Set(studies.flatMap(({ replay }) => replay?.study ?? []))
  const evidence = reportEvidence({
    verification,
    replays: studies.flatMap(({ replay }) => replay ?? []),
    blindReplays: studies.flatMap(({ blindReplay }) => blindReplay ?? []),
    unreplayed: ids.filter((id) => !replayed.has(id)),
  })
  return { status: statusOf(verification, studies), verification, studies, ...evidence }
}

async function auditStudy(
  { reader, verification }: Verified,
  { study, finished }: CheckedStudy,
  options: AuditOptions,
): Promise<AuditedStudy> {
  const verified = verification.studies.find(({ id }) => id === study.id)!
  const weigh = (replay?: Replay, blindReplay?: Replay): Results => {
    const results = readResults(
      reader,
      study,
      study.runs.flatMap(({ stream }) => finished.get(stream) ?? []),
    )
    // What the reader's checkpoint or key contradicts is evidence of nothing.
    const found =
      verification.status === 'contradicted'
        ? []
        : evidenceOf(verified, { replay, blindReplay }, options.referee)
    return { ...results, verdicts: results.verdicts.map((finding) => weighFinding(finding, found)) }
  }
  let replay: Replay | undefined
  try {
    checkTrusted(reader, study, options.allowCode)
    replay = await replayStudy(reader, study, study.runs, options)
    const blindReplay = await replayStudy(reader, study, study.runs, { ...options, blind: true })
    return { results: weigh(replay, blindReplay), replay, blindReplay }
  } catch (error) {
    const { code, message } = reportError(error, 'store-failed')
    const lacksProgram = study.plan.command && (code === 'bad-input' || code === 'not-found')
    if (code === 'withdrawn' || lacksProgram) return { results: weigh(replay), replay, lack: message }
    if (code === 'refused') return { results: weigh(), refusal: message }
    throw error
  }
}

function statusOf({ status, withdrawn }: Verification, studies: readonly AuditedStudy[]): Audit['status'] {
  const hasDiverged = studies.some(
    ({ replay, blindReplay }) => replay?.verdict === 'diverged' || blindReplay?.verdict === 'diverged',
  )
  if (status === 'damaged' || status === 'contradicted' || hasDiverged) return 'failed'
  if (studies.some(({ refusal }) => refusal)) return 'refused'
  const isLacking = withdrawn.length > 0 || studies.some(({ results, lack }) => lack || !results.outcome)
  return status === 'interrupted' || isLacking ? 'incomplete' : 'passed'
}
