// The evidence that rests on someone other than the author: a referee, a checkpoint's keeper, a timestamp.
import { counted, formatCount } from '../events/numbers.ts'
import { type Judged, notShown, shown } from '../ledger/statements.ts'
import type { Anchor } from './anchors.ts'
import type { Verification, VerifiedStudy } from './verify.ts'

/** Why the study's answers cannot all be taken on the word of the `trusted` referee, if they cannot. */
export function refereeGapOf(
  { referee, answers }: VerifiedStudy,
  trusted: string | undefined,
): string | undefined {
  if (!referee) return 'no referee held the world, so the author could have looked inside it'
  if (referee.isWriter) return 'its referee may also write to this ledger, and so is no second party'
  if (referee.key !== trusted)
    return `the key ${referee.key} held the world: if you trust it, name it with --referee`
  if (!referee.isRevealed) return 'the referee has not signed an outcome, so answers may be missing'
  if (answers.total === 0) return 'no run took an action'
  const outside = answers.total - referee.attested
  return outside > 0
    ? `${formatCount(outside)} of ${counted(answers.total, 'answer')} did not come from the referee`
    : undefined
}

export function refereeingOf(verification: Verification | undefined): Judged[] {
  const { studies = [], trustedReferee, status } = verification ?? {}
  if (status === 'damaged' || !verification)
    return [notShown('refereed', "no referee's signatures were checked")]
  if (!studies.some(({ referee }) => referee))
    return [
      notShown('refereed', 'no key that you trust held the world, so the author could have looked inside it'),
    ]
  return studies.map((study) => {
    const gap = refereeGapOf(study, trustedReferee)
    const says = `the referee that you trust held the world on secret seeds, and signed each of ${formatCount(study.answers.total)} answers after seeing its sealed commit`
    return gap ? notShown('refereed', `${study.id}: ${gap}`) : shown('refereed', `${study.id}: ${says}`)
  })
}

export function anchoringOf(verification: Verification | undefined): Judged[] {
  const { anchors = [], studies = [], events = 0, uncheckedTimestamps = 0 } = verification ?? {}
  const kept = anchors.filter(({ timestamp }) => !timestamp)
  const keptSize = Math.max(0, ...kept.map(({ size }) => size))
  const unchecked = `${formatCount(uncheckedTimestamps)} of the timestamps: give their authority's certificate with --timestamp-cert`
  return [
    ...anchors.flatMap(statementsOf),
    // A timestamp lies in the log, and is cut off with it.
    ...(kept.length === 0
      ? [
          notShown(
            'anchored',
            "with no outside checkpoint that it agrees with, the log may have been cut back to an earlier seal, or rewritten by its key's holder",
          ),
        ]
      : []),
    ...(kept.length > 0 && keptSize < events - 1
      ? [
          notShown(
            'anchored',
            `the events from position ${keptSize} on came after your checkpoint, and may have been cut or rewritten`,
          ),
        ]
      : []),
    ...(anchors.length > 0 ? studies : [])
      .filter(({ id }) => !anchors.some((anchor) => anchor.studies[id] === 'frozen'))
      .map(({ id }) =>
        notShown('plan first', `${id}: no checkpoint lies between its freeze and its first run`),
      ),
    ...(uncheckedTimestamps > 0 ? [notShown('timestamped', unchecked)] : []),
  ]
}

function statementsOf({ size, studies, timestamp }: Anchor): Judged[] {
  const at = (stage: string): string[] => Object.keys(studies).filter((id) => studies[id] === stage)
  const whole = at('concluded').length > 0 ? `, with all of ${at('concluded').join(', ')}` : ''
  const events = `positions 0 to ${size - 1}${whole}${whole && ','}`
  const when = timestamp ? `the timestamp of ${timestamp.time}` : 'your checkpoint'
  return [
    timestamp
      ? shown('timestamped', `${events} existed by ${timestamp.time}, on the word of ${timestamp.authority}`)
      : shown('anchored', `${events} are just as your checkpoint has them`),
    ...at('frozen').map((id) =>
      shown('plan first', `${id}: ${when} lies between its freeze and its first run in this log`),
    ),
  ]
}
