import type { JSX } from 'preact'
import { formatBytes } from '../../../events/limits.ts'
import { counted, formatCount } from '../../../events/numbers.ts'
import { describeLeftOut } from '../../left-out.ts'
import { parseIndex, type ReportNote } from '../../protocol.ts'
import type { StudyCard } from '../../queries/listings.ts'
import { useAnswer, useStatus } from '../answers.ts'
import { Evidence } from '../parts/evidence.tsx'
import { Heading, Section } from '../parts/layout.tsx'
import { RunLink, StudyLink } from '../parts/links.tsx'
import { Loaded } from '../parts/loaded.tsx'
import { Pager, Table } from '../parts/table.tsx'
import { StateMark, Verdicts } from '../parts/verdicts.tsx'
import { IS_REPORT } from '../report-file.ts'
import type { Params } from '../route.ts'
import { FindForm } from './find.tsx'

export function LedgerView(params: Params): JSX.Element {
  const { origin, events, report } = useStatus()
  const page = parseIndex(params.page) ?? 0
  const [studies, runs] = [useAnswer('studies'), useAnswer('exploratory', page)]
  return (
    <>
      <Heading over={origin} title={`A ledger of ${counted(events, 'event')}`}>
        {!IS_REPORT && <FindForm />}
      </Heading>
      {report && <AboutReport {...report} />}
      <Section title="Studies">
        <Loaded asked={studies}>{(listed) => <Studies listed={listed} />}</Loaded>
      </Section>
      <Loaded asked={runs}>
        {({ items, total, pages }) =>
          total > 0 && (
            <Section
              title="Exploratory runs"
              note={`${counted(total, 'run')} outside any study, the newest first. They support no claim.`}
            >
              <Table
                head={['Run', 'State', 'Events']}
                firstNumeric={2}
                rows={items.map(({ stream, state, events }) => [
                  <RunLink name={stream} />,
                  <StateMark state={state} />,
                  formatCount(events),
                ])}
              />
              <Pager page={page} pages={pages} />
            </Section>
          )
        }
      </Loaded>
      <Evidence />
    </>
  )
}

function Studies({ listed }: { listed: readonly StudyCard[] }): JSX.Element {
  if (listed.length === 0)
    return (
      <p class="note">
        None is frozen yet. Try <code>antelog run forage</code>.
      </p>
    )
  return (
    <ul class="studies">
      {listed.map((card) => (
        <Study key={card.id} {...card} />
      ))}
    </ul>
  )
}

function Study(card: StudyCard): JSX.Element {
  const { id, title, quick, finished, failed, planned, exposure, changes } = card
  return (
    <li>
      <div>
        <h3>
          <StudyLink name={id} />
        </h3>
        {title && <p>{title}</p>}
        <p class="note">
          {formatCount(finished)} of {counted(planned, 'run')}
          {failed > 0 && [' · ', <span class="mark bad">{formatCount(failed)} failed</span>]}
          {exposure !== 'no held-out seeds' && ` · ${exposure}`}
          {quick && ' · quick plan'}
          {changes.length > 0 && ` · changed: ${changes.join(', ')}`}
        </p>
        {finished < planned && <progress value={finished} max={planned} aria-label="Finished runs" />}
      </div>
      <Verdicts of={card.verdicts} order={card.claims} />
    </li>
  )
}

function AboutReport(note: ReportNote): JSX.Element {
  const leftOut = describeLeftOut(note)
  return (
    <Section title="About this report">
      <p>
        Antelog {note.version} wrote it. It holds {counted(note.studies.held, 'study', 'studies')} and{' '}
        {counted(note.runs.held, 'run')}.{' '}
        {leftOut.length > 0
          ? `To stay within ${formatBytes(note.mostBytes)}, it leaves out ${leftOut.join('; ')}. Runs were taken seed by seed in plan order, whatever their results.`
          : 'No study, run or figure is left out.'}
      </p>
      <p class="note">
        A report holds no code, blobs or seals, and compares each run only with the first of its phase, seed
        and condition.
      </p>
      <details>
        <summary>The checkpoint that it was made from</summary>
        <pre>{note.checkpoint}</pre>
      </details>
    </Section>
  )
}
