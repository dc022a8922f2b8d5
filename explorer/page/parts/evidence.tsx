// What has been checked. Nothing here says more than a real `verify` found.
import type { JSX } from 'preact'
import { counted, formatCount } from '../../../events/numbers.ts'
import type { EvidenceReport, Statement } from '../../../ledger/statements.ts'
import type { Status } from '../../protocol.ts'
import { useStatus } from '../answers.ts'
import { hrefOf } from '../route.ts'
import { Section } from './layout.tsx'
import { Problem } from './loaded.tsx'

export function CheckBadge({ status }: { status: Status }): JSX.Element {
  const [tone, words] = badgeOf(status)
  return (
    <a class={`badge mark ${tone}`} href={hrefOf('')} data-testid="check">
      {words}
    </a>
  )
}

/** Above every view of a ledger that failed its check. */
export function Alarm(): JSX.Element | null {
  const { check } = useStatus()
  if (check?.status !== 'damaged' && check?.status !== 'contradicted') return null
  const causes = check.fault ? [check.fault] : check.contradictions
  return (
    <Problem
      message={`This ledger is ${check.status}, so nothing on this page is vouched for: ${causes.map(({ message }) => message).join('; ')}`}
    />
  )
}

export function Evidence(): JSX.Element {
  const { check, events, report } = useStatus()
  if (!check || check.status === 'failed') {
    const why = check
      ? `The ledger could not be checked: ${check.cause}.`
      : 'Nothing is checked yet. The ledger is being verified now.'
    return (
      <Section title="Evidence">
        <p>{why}</p>
      </Section>
    )
  }
  const found = `Verify found the ledger ${check.status}`
  const note = report
    ? `${found} when this report was made. That is its maker's word: to check it, ask for a bundle and audit that.`
    : `${found}, with ${counted(check.events, 'event')} whole. It ran no recorded code.`
  const later = check.status !== 'damaged' && events > check.events ? events - check.events : 0
  return (
    <Section
      title="Evidence"
      note={`${note}${later ? ` Not checked yet: ${counted(later, 'later event')}.` : ''}`}
    >
      <Statements {...check} />
    </Section>
  )
}

export function Statements({ shown, notShown }: EvidenceReport): JSX.Element {
  return (
    <div class="columns">
      <StatementList title="Shown" tone="good" statements={shown} />
      <StatementList title="Not shown" tone="plain" statements={notShown} />
    </div>
  )
}

function StatementList(props: {
  title: string
  tone: string
  statements: readonly Statement[]
}): JSX.Element {
  return (
    <div>
      <h3>{props.title}</h3>
      <dl class="statements" aria-label={props.title}>
        {props.statements.map(({ evidence, says }) => (
          <div key={evidence + says}>
            <dt class={`mark ${props.tone}`}>{evidence}</dt>
            <dd>{says}</dd>
          </div>
        ))}
      </dl>
      {props.statements.length === 0 && <p class="note">Nothing.</p>}
    </div>
  )
}

function badgeOf({ check, events, report }: Status): [tone: string, words: string] {
  if (!check) return ['plain', 'Not checked yet']
  if (check.status === 'failed') return ['doubt', 'Could not be checked']
  if (check.status === 'damaged') return ['bad', 'Damaged']
  if (check.status === 'contradicted') return ['bad', 'Contradicted']
  if (check.status === 'interrupted') return ['doubt', 'Interrupted']
  if (report) return ['plain', 'Report: intact when made']
  if (events > check.events)
    return ['doubt', `Intact to ${formatCount(check.events)} of ${counted(events, 'event')}`]
  return ['good', `Intact: ${counted(check.events, 'event')}`]
}
