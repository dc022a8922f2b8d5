import type { Finding } from '../domain/claim.ts'
import { sum } from '../domain/statistics.ts'
import { counted, formatCount } from '../events/numbers.ts'
import type { Evidence } from '../events/plan.ts'
import { type EvidenceReport, type Judged, notShown, reportOf, shown } from '../ledger/statements.ts'
import { anchoringOf, refereeGapOf, refereeingOf } from './outside-evidence.ts'
import type { Replay } from './replay.ts'
import type { Verification, VerifiedStudy } from './verify.ts'

export type { EvidenceReport, Statement } from '../ledger/statements.ts'

export interface Checks {
  /** Absent where the ledger was not verified. */
  readonly verification?: Verification
  readonly replays?: readonly Replay[]
  readonly blindReplays?: readonly Replay[]
  /** Studies whose code was not run. */
  readonly unreplayed?: readonly string[]
}

export function reportEvidence({
  verification,
  replays = [],
  blindReplays = [],
  unreplayed = [],
}: Checks): EvidenceReport {
  const hasStudies = verification?.studies.length !== 0
  const statements = [
    ...(verification
      ? orderOf(verification)
      : [notShown('chained', 'the rules were not checked: run "antelog verify"')]),
    ...replays.flatMap(repeatOf),
    ...blindReplays.flatMap(blindnessOf),
    ...(hasStudies && replays.length === 0
      ? [notShown('identical', 'the code was not run again: run "antelog replay"')]
      : []),
    ...(hasStudies && blindReplays.length === 0
      ? [notShown('blind', 'the agent was not run without its world: run "antelog replay --blind"')]
      : []),
    ...(verification?.exploratoryRuns
      ? [
          notShown(
            'identical',
            'exploratory runs were not run again. "antelog replay <run>" does that for a recorded command',
          ),
        ]
      : []),
    ...(replays.length > 0
      ? unreplayed.map((id) => notShown('identical', `${id}: its code was not run`))
      : []),
    ...(verification?.withdrawn ?? []).map(({ hash, reason }) =>
      notShown('withdrawn', `what the blob ${hash} held. The author's reason: ${reason}`),
    ),
    ...refereeingOf(verification),
    ...anchoringOf(verification),
    notShown('never', 'rehearsals outside this ledger, and how the author chose the listed seeds'),
  ]
  return reportOf(statements)
}

/** The evidence that a study has for a claim to rest on. */
export function evidenceOf(
  study: VerifiedStudy,
  { replay, blindReplay }: { replay?: Replay; blindReplay?: Replay },
  trustedReferee?: string,
): Evidence[] {
  const { total, sealed } = study.answers
  const found = {
    sealed: total > 0 && sealed === total,
    identical: replay?.verdict === 'identical' && replay.incompleteRuns === 0,
    blind: blindReplay?.verdict === 'blind' && blindReplay.incompleteRuns + blindReplay.playedBack === 0,
    refereed: refereeGapOf(study, trustedReferee) === undefined,
  }
  return (Object.keys(found) as Evidence[]).filter((evidence) => found[evidence])
}

/** A conditional claim becomes supported for a reader whose own check found all that it requires. */
export function weighFinding(finding: Finding, found: readonly Evidence[]): Finding {
  if (finding.verdict !== 'conditional') return finding
  const missing = finding.requires.filter((evidence) => !found.includes(evidence))
  if (missing.length === 0) return { ...finding, verdict: 'supported' }
  return { ...finding, cause: `its test holds, but this check has not shown: ${missing.join(', ')}` }
}

function orderOf(verification: Verification): Judged[] {
  const { status, answers, studies } = verification
  if (status === 'damaged')
    return [notShown('chained', 'the ledger is damaged, so nothing in it is vouched for')]
  const concluded = studies.filter(({ outcome }) => outcome !== undefined).map(({ id }) => id)
  return [
    shown(
      'chained',
      answers.total > 0
        ? `${answers.total > 1 ? `each of ${formatCount(answers.total)} answers` : 'the one answer'} depends on the hash of its commit`
        : 'each event depends on the one before it; there are no answers',
    ),
    ...(concluded.length > 0
      ? [
          shown(
            'complete',
            `${concluded.join(', ')}: the plan stands before its runs, no run is missing, and the verdicts recompute`,
          ),
        ]
      : []),
    ...studies
      .filter(({ outcome }) => outcome === undefined)
      .map(({ id, finished, planned }) =>
        notShown(
          'complete',
          `${id} is not concluded: ${formatCount(finished)} of ${counted(planned, 'run')} finished`,
        ),
      ),
    ...sealingOf(verification),
  ]
}

/** Answers that are sealed by the accident of where a batch ended show nothing, so only whole studies count. */
function sealingOf({ studies, exploratoryAnswers }: Verification): Judged[] {
  const owners = [...studies, { id: 'exploratory runs', answers: exploratoryAnswers }]
  const answered = owners.filter(({ answers }) => answers.total > 0)
  const bySealing = Map.groupBy(answered, ({ answers }) => answers.sealed === answers.total)
  return [...bySealing].map(([isSealed, group]) => {
    const names = group.map(({ id }) => id).join(', ')
    const total = sum(group.map(({ answers }) => answers.total))
    const unsealed = total - sum(group.map(({ answers }) => answers.sealed))
    return isSealed
      ? shown(
          'sealed',
          `${names}: a seal lies between each commit and its answer, for ${counted(total, 'answer')}`,
        )
      : notShown(
          'sealed',
          `${names}: ${formatCount(unsealed)} of ${counted(total, 'answer')} had no seal after the commit, as a simulated world's have none unless the plan is sealed`,
        )
  })
}

function repeatOf(replay: Replay): Judged[] {
  const { study, verdict, runs, events, tolerated, playedBack } = replay
  if (verdict === 'diverged' || verdict === 'nothing to replay')
    return [notShown('identical', `${study}: ${verdict}`)]
  const compared = `${study}: ${counted(events, 'event')} of ${counted(runs, 'run')}`
  if (verdict === 'identical')
    return [shown('identical', `${compared} came out byte for byte the same`), ...gapsOf('identical', replay)]
  const loose = [
    ...(playedBack > 0
      ? [`${counted(playedBack, 'outside answer was', 'outside answers were')} taken from the log`]
      : []),
    ...(tolerated > 0 ? [`${counted(tolerated, 'event')} matched only within the frozen tolerance`] : []),
  ]
  return [
    shown(verdict, `${compared} matched`),
    notShown('identical', `${study}: ${loose.join(', and ')}`),
    ...gapsOf('identical', replay),
  ]
}

/** A replay counts the two together, since the agent chooses both. */
export function countedActions(actions: number): string {
  return counted(actions, 'action or paid probe', 'actions or paid probes')
}

function blindnessOf(replay: Replay): Judged[] {
  const { study, verdict, actions, runsWithActions, runsWithoutActions, playedBack } = replay
  if (verdict === 'not possible')
    return [
      notShown(
        'blind',
        `${study}: its command holds the seed and the world, so its agent cannot be run alone`,
      ),
    ]
  if (verdict !== 'blind')
    return [notShown('blind', `${study}: ${verdict === 'no actions' ? 'no run took an action' : verdict}`)]
  return [
    shown(
      'blind',
      `${study}: with no world, the agent chose the same ${countedActions(actions)} in ${counted(runsWithActions, 'run')}`,
    ),
    ...(runsWithoutActions > 0
      ? [
          notShown(
            'blind',
            `${study}: ${counted(runsWithoutActions, 'run')} took no action, and so cannot earn it`,
          ),
        ]
      : []),
    ...(playedBack > 0
      ? [
          notShown(
            'blind',
            `${study}: ${counted(playedBack, 'outside answer was', 'outside answers were')} played back, and whatever gave them may have seen the world`,
          ),
        ]
      : []),
    ...gapsOf('blind', replay),
  ]
}

function gapsOf(evidence: string, { study, incompleteRuns }: Replay): Judged[] {
  return incompleteRuns > 0
    ? [
        notShown(
          evidence,
          `${study}: ${counted(incompleteRuns, 'run is', 'runs are')} missing, or stopped before the end`,
        ),
      ]
    : []
}
