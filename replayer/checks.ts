// `verify`, `replay` and `audit` as the library and the command offer them.

import type { PlannedRun } from '../domain/schedule.ts'
import { AntelogError } from '../events/errors.ts'
import { emptyChain } from '../ledger/chain.ts'
import { LedgerReader } from '../ledger/reader.ts'
import { type LedgerOption, withStore } from '../ledger/stores/open.ts'
import { readToEnd } from '../ledger/walk-ahead.ts'
import { findTarget } from '../projections/find.ts'
import { readStudy, type Study, studyIds } from '../projections/study.ts'
import { type Audit, type AuditOptions, auditStore } from './audit.ts'
import { type EvidenceReport, reportEvidence } from './evidence.ts'
import { type Replay, type ReplayOptions, replayStudy } from './replay.ts'
import { type CommandReplayOptions, replayCommand } from './replay-command.ts'
import { checkTrusted } from './trust.ts'
import { type Verification, type VerifyOptions, verifyStore } from './verify.ts'

export interface Replays extends EvidenceReport {
  readonly replays: readonly Replay[]
}

/** A damaged ledger is a result, with its `fault`. Only a ledger that cannot be checked at all is an error. */
export function verify(options: LedgerOption & VerifyOptions = {}): Promise<Verification & EvidenceReport> {
  return withStore(options.ledger, async (store) => {
    const { verification } = await verifyStore(store, options)
    return { ...verification, ...reportEvidence({ verification }) }
  })
}

/** Replays a study, one of its runs, a recorded command, or with no `target`, every study. */
export function replay(
  target?: string,
  options: LedgerOption & ReplayOptions & CommandReplayOptions = {},
): Promise<Replays> {
  return withWholeLedger(options, (reader) => replayFrom(reader, target, options))
}

/** A replay trusts no cache. */
export function withWholeLedger<Result>(
  { ledger, workers }: LedgerOption & ReplayOptions,
  use: (reader: LedgerReader) => Promise<Result>,
): Promise<Result> {
  return withStore(ledger, async (store) =>
    use(new LedgerReader(store, await readToEnd(store, emptyChain(), workers))),
  )
}

export async function replayFrom(
  reader: LedgerReader,
  target: string | undefined,
  options: ReplayOptions & CommandReplayOptions,
): Promise<Replays> {
  const found = target === undefined ? undefined : findTarget(reader, target)
  if (found?.kind === 'stream' && found.stream.startsWith('run/') && !reader.head(found.stream).study)
    return replayExploratory(reader, found.stream, options)
  if (options.command || options.inPlace)
    throw new AntelogError(
      'bad-input',
      'a command and --in-place are for an exploratory run. A study replays its frozen code',
    )
  const targets = findTargets(reader, target)
  for (const { study } of targets) checkTrusted(reader, study, options.allowCode)
  const replays: Replay[] = []
  for (const { study, runs } of targets) replays.push(await replayStudy(reader, study, runs, options))
  return { replays, ...reportEvidence(options.blind ? { blindReplays: replays } : { replays }) }
}

export function audit(options: LedgerOption & AuditOptions = {}): Promise<Audit> {
  return withStore(options.ledger, (store) => auditStore(store, options))
}

async function replayExploratory(
  reader: LedgerReader,
  stream: string,
  options: ReplayOptions & CommandReplayOptions,
): Promise<Replays> {
  if (options.blind)
    throw new AntelogError(
      'refused',
      `${stream} is exploratory: its command holds its world, so it cannot be replayed blind`,
    )
  const replays = [await replayCommand(reader, stream, options)]
  const { shown, notShown } = reportEvidence({ replays })
  const gaps = [
    ...replays.flatMap((one) => one.gaps),
    'what the command printed, any file that was not declared with --output, and what it reads of files that earlier runs left, or keeps outside the project',
  ].map((says) => ({ evidence: 'identical', says }))
  return {
    replays,
    shown,
    notShown: [...gaps, ...notShown.filter(({ evidence }) => evidence !== 'blind')],
  }
}

function findTargets(
  reader: LedgerReader,
  target: string | undefined,
): { study: Study; runs: readonly PlannedRun[] }[] {
  const ids = studyIds(reader)
  const whole = (id: string): { study: Study; runs: readonly PlannedRun[] } => {
    const study = readStudy(reader, id)
    return { study, runs: study.runs }
  }
  if (target === undefined) {
    if (ids.length > 0) return ids.map(whole)
    throw new AntelogError(
      'not-found',
      'this ledger holds no study to replay. To replay a command, name its run: "antelog ls" lists them',
    )
  }
  const found = findTarget(reader, target)
  if (found.kind === 'study') return [whole(found.id)]
  if (found.kind === 'event')
    throw new AntelogError('bad-input', `${found.name} is an event. Name its run or its study`)
  const { stream } = found
  const owner = reader.head(stream).study
  if (!owner) throw new AntelogError('bad-input', `${stream} is neither a run nor a study`)
  const { study, runs } = whole(owner)
  return [{ study, runs: runs.filter((run) => run.stream === stream) }]
}
