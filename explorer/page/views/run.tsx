import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { formatCount } from '../../../events/numbers.ts'
import type { RunView as Run } from '../../queries/run.ts'
import { useAnswer } from '../answers.ts'
import { MetricChart } from '../parts/chart.tsx'
import { Loaded, Problem } from '../parts/loaded.tsx'
import {
  EventLink,
  eventHref,
  Facts,
  Figure,
  Heading,
  Pager,
  Section,
  StudyLink,
  shortName,
  Table,
} from '../parts/text.tsx'
import { Timeline } from '../parts/timeline.tsx'
import { hrefOf, indexOf, type Params, replaceParams } from '../route.ts'
import { World } from '../worlds/world.tsx'

/** Browsers limit how often the address may change, so it follows the scrubber once that rests. */
const REST_MS = 600

export function RunView({ name = '', at, page }: Params): JSX.Element {
  return (
    <Loaded asked={useAnswer('run', name)}>
      {(run) => <RunPage run={run} at={indexOf(at)} page={indexOf(page) ?? 0} />}
    </Loaded>
  )
}

function RunPage({ run, at, page }: { run: Run; at: number | undefined; page: number }): JSX.Element {
  const [chosen, setChosen] = useState(at)
  const [isFollowed] = useState(run.status === 'unfinished')
  const rev = Math.min(run.events - 1, chosen ?? (isFollowed ? run.events : 0))
  useEffect(() => setChosen(at), [at])
  useEffect(() => {
    const timer = chosen === at ? undefined : setTimeout(() => replaceParams({ at: chosen }), REST_MS)
    return () => clearTimeout(timer)
  }, [chosen, at])
  return (
    <>
      <RunHeading run={run} view="run" />
      {run.error && <Problem message={`The run failed: ${run.error}`} />}
      <Section title="Timeline">
        <World run={run} rev={rev} />
        <Timeline run={run} rev={rev} onMove={setChosen} />
      </Section>
      <Charts run={run} rev={rev} page={page} />
      <Totals run={run} />
    </>
  )
}

export function RunHeading({ run, view }: { run: Run; view: 'run' | 'lineage' }): JSX.Element {
  const { stream, study, labels, status, events, peers, incumbents } = run
  const [first, second] = peers
    .filter((peer) => peer.labels.phase === labels.phase)
    .map((peer) => peer.stream)
  const pair = first === undefined || first === stream ? { a: stream, b: second } : { a: first, b: stream }
  const tab = (target: string, label: string): JSX.Element => (
    <a href={hrefOf(target, { name: stream })} aria-current={view === target ? 'page' : undefined}>
      {label}
    </a>
  )
  return (
    <Heading
      over={study ? ['Run of ', <StudyLink name={study} />] : 'Exploratory run'}
      title={shortName(stream)}
    >
      <Facts of={[...Object.entries(labels), ['status', status], ['events', formatCount(events)]]} />
      <nav class="tabs" aria-label="Views of this run">
        {tab('run', 'Run')}
        {Object.keys(incumbents).length > 0 && tab('lineage', 'Lineage')}
        <a href={hrefOf('compare', pair)}>Compare</a>
      </nav>
    </Heading>
  )
}

function Charts({ run, rev, page }: { run: Run; rev: number; page: number }): JSX.Element {
  const { stream } = run
  return (
    <Loaded asked={useAnswer('charts', stream, page)}>
      {({ items, pages }) => {
        const drawn = items.filter(({ count }) => count > 1)
        const single = items.flatMap(({ metric, count, points }) =>
          count === 1 && !Object.hasOwn(run.metrics, metric) ? [[metric, points[0]!] as const] : [],
        )
        return (
          (drawn.length + single.length > 0 || pages > 1) && (
            <Section title="Metrics" note={drawn.length > 0 && 'Drag across a chart to zoom in.'}>
              {single.length > 0 && (
                <Facts
                  of={single.map(([metric, [at, , , value]]) => [
                    metric,
                    <Figure value={value} href={eventHref(`${stream}@${at}`)} />,
                  ])}
                />
              )}
              <div class="charts">
                {drawn.map((chart) => (
                  <MetricChart key={chart.metric} traces={[{ stream, chart }]} rev={rev} />
                ))}
              </div>
              <Pager page={page} pages={pages} />
            </Section>
          )
        )
      }}
    </Loaded>
  )
}

function Totals({ run }: { run: Run }): JSX.Element {
  const { stream, metrics, spent, counts, outputs, open, last } = run
  const counted = [...Object.entries(spent), ...Object.entries(counts)].filter(([, count]) => count > 0)
  const events = [
    ...Object.entries(outputs).map(([name, event]) => [`output ${name}`, event]),
    ...open.map((event) => ['no answer to', event]),
  ]
  const tables = [
    [
      'Metric',
      'Last value',
      Object.entries(metrics).map(([name, { value, event }]) => [
        name,
        <Figure value={value} href={eventHref(event)} />,
      ]),
    ],
    [
      'Unit',
      'Count',
      counted.map(([unit, count]) => [unit, <Figure value={count} href={eventHref(last)} />]),
    ],
    [
      'Record',
      'Event',
      [...events, ['last event', last]].map(([what, event]) => [
        what,
        <EventLink name={event!} within={stream} />,
      ]),
    ],
  ] as const
  return (
    <Section title="Totals">
      <div class="columns">
        {tables.map(
          ([what, value, rows]) =>
            rows.length > 0 && <Table key={what} head={[what, value]} firstNumeric={1} rows={rows} />,
        )}
      </div>
    </Section>
  )
}
