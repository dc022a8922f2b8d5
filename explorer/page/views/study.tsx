import type { JSX } from 'preact'
import { formatEventName, studyStream } from '../../../events/names.ts'
import { counted, formatCount } from '../../../events/numbers.ts'
import { parseIndex } from '../../protocol.ts'
import type { StudyView as Study } from '../../queries/study.ts'
import { useAnswer } from '../answers.ts'
import { Evidence } from '../parts/evidence.tsx'
import { Facts, Heading, Section } from '../parts/layout.tsx'
import { EventLink, eventHref, RunLink, StudyLink } from '../parts/links.tsx'
import { Loaded } from '../parts/loaded.tsx'
import { Table } from '../parts/table.tsx'
import { Verdicts } from '../parts/verdicts.tsx'
import type { Params } from '../route.ts'
import { Claims } from './study-claims.tsx'
import { FrozenPlan, PlannedRuns } from './study-plan.tsx'
import { Budgets, Matrix, Tables } from './study-tables.tsx'

export function StudyView({ name = '', metric, page }: Params): JSX.Element {
  return (
    <Loaded asked={useAnswer('study', name)}>
      {(study) => (
        <>
          <Summary study={study} />
          <Claims study={study} />
          {study.failures.length > 0 && (
            <Section title="Failed runs" note="What they recorded before failing counts in the tables.">
              <Table
                head={['Run', 'Error']}
                rows={study.failures.map(({ run, error }) => [<RunLink name={run} />, error])}
              />
            </Section>
          )}
          {study.otherVersions.length > 0 && <Versions study={study} />}
          <Matrix study={study} metric={metric} />
          <Tables study={study} />
          <Budgets study={study} />
          <PlannedRuns study={study} page={parseIndex(page) ?? 0} />
          <FrozenPlan study={study} />
          {study.limits.length > 0 && (
            <Section title="Limits">
              <ul>
                {study.limits.map((limit) => (
                  <li key={limit}>{limit}</li>
                ))}
              </ul>
            </Section>
          )}
          <Evidence />
        </>
      )}
    </Loaded>
  )
}

function Summary({ study }: { study: Study }): JSX.Element {
  const { id, title, quick, runs, exposure, outcome, from, changes } = study
  const ended = (['completed', 'exhausted', 'failed'] as const).filter((status) => runs[status] > 0)
  const counts = ended.map((status) => `${formatCount(runs[status])} ${status}`).join(', ') || 'none finished'
  const earlier = exposure.earlier.map(({ study, seeds }) => (
    <span key={study}>
      ; <StudyLink name={study} /> had met {counted(seeds.length, 'seed')}
    </span>
  ))
  return (
    <Heading over={`Study ${id}${quick ? ' · quick plan' : ''}`} title={title ?? id}>
      <Facts
        of={[
          ['Runs', `${counts} of ${formatCount(runs.planned)} planned`],
          [
            'Held-out seeds',
            study.plan.heldOut.length === 0
              ? 'none'
              : [earlier.length > 0 ? 'replication' : 'first use in this ledger', earlier],
          ],
          ['Frozen as', <EventLink name={formatEventName(studyStream(id), 0)} />],
          ['Changed from the version before', changes.join(', ') || undefined],
          ['From', from && <RunLink name={from} />],
          [
            'Outcome',
            outcome ? (
              <a class="name" href={eventHref(formatEventName(studyStream(id), 1))} title={outcome}>
                {outcome.slice(0, 16)}…
              </a>
            ) : (
              'not concluded'
            ),
          ],
        ]}
      />
      <nav class="tabs" aria-label="Parts of this study">
        {partsOf(study).map((part) => (
          <button key={part} type="button" class="quiet" onClick={() => jumpTo(part)}>
            {part}
          </button>
        ))}
      </nav>
    </Heading>
  )
}

function partsOf({ tables, budgets, limits }: Study): string[] {
  return [
    tables.length > 0 && 'Tables',
    budgets.length > 0 && 'Budgets',
    'Runs',
    'Frozen plan',
    limits.length > 0 && 'Limits',
    'Evidence',
  ].filter((part) => part !== false)
}

function jumpTo(part: string): void {
  const section = document.querySelector<HTMLElement>(`section[aria-label="${part}"]`)
  section?.scrollIntoView()
  section?.focus()
}

function Versions({ study }: { study: Study }): JSX.Element {
  return (
    <Section
      title="Other versions"
      note="Changed code or a changed plan makes a new version, and every version stays."
    >
      <Table
        head={['Version', 'Plan', 'Changed', 'Verdicts']}
        rows={study.otherVersions.map(({ id, quick, changes, verdicts }) => [
          <StudyLink name={id} />,
          quick ? 'quick' : 'full',
          changes.join(', '),
          <Verdicts of={verdicts} order={study.plan.claims.map(({ name }) => name)} />,
        ])}
      />
    </Section>
  )
}
