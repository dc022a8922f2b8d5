import { verdictsOf } from '../../domain/claim.ts'
import { describeDivergence } from '../../recorder/divergence.ts'
import type { Audit } from '../../replayer/audit.ts'
import { countedActions, type EvidenceReport, type Statement } from '../../replayer/evidence.ts'
import type { Replay } from '../../replayer/replay.ts'
import type { Verification } from '../../replayer/verify.ts'
import { counted, formatCount, indent, section, table } from './format.ts'
import { describeRuns, describeVerdicts, viewResults } from './results.ts'

export function viewVerification(verification: Verification): string[] {
  const { status, fault, origin, events, seals, blobs, tailBytes, studies } = verification
  if (fault) {
    const whole =
      events > 0
        ? `Positions 0 to ${events - 1} passed before this.`
        : 'The check stopped before its first batch.'
    return [
      `DAMAGED: ${fault.message}`,
      `${whole} Nothing was changed.`,
      '"antelog copy <new place> --salvage" saves all that is whole.',
    ]
  }
  const { exploratoryRuns, unfinishedRuns, uncertainActions } = verification
  const notes = [
    [verification.withdrawn.length, `${counted(verification.withdrawn.length, 'blob')} withdrawn`],
    [exploratoryRuns, `${counted(exploratoryRuns, 'exploratory run')}, supporting no claim`],
    [unfinishedRuns, `${counted(unfinishedRuns, 'run')} not finished: still going, or interrupted`],
    [uncertainActions, `${counted(uncertainActions, 'action')} with no known answer, charged as uncertain`],
    [
      tailBytes,
      `a broken last batch of ${counted(tailBytes, 'byte')} at position ${events}, never acknowledged; the next writer keeps it as a blob and goes on`,
    ],
  ] as const
  return section(`${status.toUpperCase()}: ${origin}`, [
    ...verification.contradictions.map(({ message }) => message),
    `${counted(events, 'event')}, ${counted(seals, 'seal')} and ${counted(blobs, 'blob')} checked`,
    ...table(studies.map((study) => [study.id, describeRuns(study), describeVerdicts(study.verdicts)])),
    ...notes.filter(([count]) => count > 0).map(([, note]) => note),
  ])
}

export function viewReplay(replay: Replay, kind = 'replay'): string[] {
  const { study, verdict, runs, events, actions, divergedRuns, divergences, flippedVerdicts, changes } =
    replay
  const compared = `${counted(runs, 'run')} and ${counted(events, 'event')} compared, with ${countedActions(actions)}`
  if (verdict === 'not possible') return [`NOT POSSIBLE: ${kind} of ${study}, whose command holds its world`]
  if (verdict !== 'diverged') return [`${verdict.toUpperCase()}: ${kind} of ${study}: ${compared}`]
  const [first] = divergences
  return section(`DIVERGED: ${kind} of ${study}: ${formatCount(divergedRuns)} of ${counted(runs, 'run')}`, [
    ...(first
      ? [...describeDivergence(first).split('\n'), ...indent(first.error ? [`because   ${first.error}`] : [])]
      : []),
    ...divergences
      .slice(1, 4)
      .map(({ side, event, field }) => `the ${side} also diverged at ${event}, in ${field}`),
    ...flippedVerdicts.map(
      ({ claim, recorded, replayed }) =>
        `the claim ${claim} was ${recorded}, and by the replay's values it is ${replayed}`,
    ),
    changes.length > 0
      ? `the frozen code has not changed, but ${changes.join('; ')}`
      : 'neither the frozen code nor a recorded version has changed',
  ])
}

export function viewEvidence({ shown, notShown }: EvidenceReport): string[][] {
  const lines = table([...shown, ...notShown].map(({ evidence, says }: Statement) => [evidence, says]))
  return [section('Shown', lines.slice(0, shown.length)), section('Not shown', lines.slice(shown.length))]
}

export function viewAudit(audit: Audit): string[][] {
  const replays = audit.studies.flatMap(({ results, refusal, lack, replay, blindReplay }) => [
    ...(lack ? [`INCOMPLETE: replay of ${results.id}: ${lack}`] : []),
    ...(refusal ? [`REFUSED: ${refusal}`] : []),
    ...(replay ? viewReplay(replay) : []),
    ...(blindReplay ? viewReplay(blindReplay, 'blind replay') : []),
  ])
  // The log records a claim as conditional, where this audit may have found all that it requires.
  const weighed = new Map(audit.studies.map(({ results }) => [results.id, verdictsOf(results.verdicts)]))
  const studies = audit.verification.studies.map((study) => ({
    ...study,
    verdicts: study.verdicts && (weighed.get(study.id) ?? study.verdicts),
  }))
  const caveat = audit.status === 'failed' ? ' by the recorded values, but this audit FAILED' : ''
  const isPartial = audit.studies.length > 0 && audit.studies.length < studies.length
  const scope = isPartial ? `, for ${[...weighed.keys()].join(', ')} alone` : ''
  return [
    // The summary lists every version, with the verdicts as this audit weighed them.
    ...audit.studies.flatMap(({ results }) => viewResults({ ...results, otherVersions: [] }, caveat)),
    section(`Audit ${audit.status.toUpperCase()}${scope}`, [
      ...viewVerification({ ...audit.verification, studies }),
      ...replays,
    ]),
    ...viewEvidence(audit),
  ]
}

export const AUDIT_EXIT = { passed: 0, failed: 1, refused: 2, incomplete: 3 } as const
