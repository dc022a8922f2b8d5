import type { JSX } from 'preact'
import { formatEventName, studyStream } from '../../../events/names.ts'
import { counted } from '../../../events/numbers.ts'
import type { PlannedListing } from '../../queries/listings.ts'
import type { StudyView as Study } from '../../queries/study.ts'
import { useAnswer } from '../answers.ts'
import { Facts, Section } from '../parts/layout.tsx'
import { eventHref } from '../parts/links.tsx'
import { Loaded } from '../parts/loaded.tsx'
import { Pager, Table } from '../parts/table.tsx'
import { StateMark } from '../parts/verdicts.tsx'
import { hrefOf } from '../route.ts'
import { describeCost, showValue } from '../values.ts'

const MOST_SEEDS = 200
const STATES = ['completed', 'exhausted', 'failed', 'unfinished', 'not started'] as const

export function PlannedRuns({ study, page }: { study: Study; page: number }): JSX.Element {
  const by = study.matrix.by as readonly (keyof PlannedListing['labels'])[]
  return (
    <Section
      title="Runs"
      note="Each planned run by its seed. A run's page has its world, timeline, charts and lineage."
    >
      <Loaded asked={useAnswer('planned', study.id, page)}>
        {({ items, pages }) => (
          <>
            <Table
              head={[...by, 'seeds']}
              rows={[
                ...Map.groupBy(items, ({ labels }) => by.map((label) => labels[label]).join('/')).values(),
              ].map((runs) => [...by.map((label) => runs[0]!.labels[label]), <Seeds runs={runs} />])}
            />
            <Pager page={page} pages={pages} />
          </>
        )}
      </Loaded>
    </Section>
  )
}

/** The seeds of runs that did not complete stand apart, behind their state. */
function Seeds({ runs }: { runs: readonly PlannedListing[] }): JSX.Element {
  const byState = Map.groupBy(runs, ({ state }) => state)
  return (
    <>
      {STATES.filter((state) => byState.has(state)).map((state) => (
        <div key={state} class="seeds">
          {state !== 'completed' && <StateMark state={state} />}
          {byState.get(state)!.map(({ stream, labels }) => (
            <a key={stream} href={state === 'not started' ? undefined : hrefOf('run', { name: stream })}>
              {labels.seed ?? 'together'}
            </a>
          ))}
        </div>
      ))}
    </>
  )
}

export function FrozenPlan({ study }: { study: Study }): JSX.Element {
  const { id, plan, hash, position, sources } = study
  const each = <Value,>(
    record: Readonly<Record<string, Value>>,
    show: (name: string, value: Value) => JSX.Element,
  ): JSX.Element[] | undefined =>
    Object.keys(record).length === 0
      ? undefined
      : Object.entries(record).map(([name, value]) => <div key={name}>{show(name, value)}</div>)
  const named = (name: string, value: unknown): JSX.Element => (
    <>
      {name} <code>{typeof value === 'string' ? value : showValue(value)}</code>
    </>
  )
  const seedsOf = (name: string, seeds: readonly string[]): JSX.Element =>
    named(
      `${name} (${counted(seeds.length, 'seed')}${plan.heldOut.includes(name) ? ', held out' : ''})`,
      `${seeds.slice(0, MOST_SEEDS).join(' ')}${seeds.length > MOST_SEEDS ? ' …' : ''}`,
    )
  return (
    <Section
      title="Frozen plan"
      note={
        <a href={eventHref(formatEventName(studyStream(id), 0))}>
          The whole plan, as frozen at position {position}
        </a>
      }
    >
      <Facts
        wide
        of={[
          ['World', plan.world],
          [
            'Arms',
            plan.arms.map((arm) => (plan.privileged.includes(arm) ? `${arm} (privileged)` : arm)).join(', '),
          ],
          ['Conditions', plan.conditions.join(', ') || undefined],
          ['Seeds', each(plan.seeds, seedsOf)],
          [
            'Phases',
            plan.phases.map(({ name, seeds, budget, sealed }) => (
              <div key={name}>
                {name}, on the seeds {seeds}
                {sealed && ', sealed'}; a run may spend {describeCost(budget) || 'without limit'}
              </div>
            )),
          ],
          ['Gates', each(plan.gates, named)],
          ['Parameters', each(plan.params, named)],
          ['Tolerances', Object.keys(plan.tolerances).join(', ') || undefined],
          ['Files', each(plan.files, named)],
          [
            'Sources',
            <details>
              <summary>{counted(Object.keys(sources).length, 'file')}</summary>
              {each(sources, named)}
            </details>,
          ],
          ['Hash', <code>{hash}</code>],
        ]}
      />
    </Section>
  )
}
