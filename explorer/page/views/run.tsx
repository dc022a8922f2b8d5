import type { JSX } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { formatEventName } from '../../../events/names.ts'
import { parseIndex } from '../../protocol.ts'
import type { RunView as Run } from '../../queries/run.ts'
import { useAnswer } from '../answers.ts'
import { MetricChart } from '../parts/chart.tsx'
import { Facts, Section } from '../parts/layout.tsx'
import { EventLink, eventHref, Figure } from '../parts/links.tsx'
import { Loaded, Problem } from '../parts/loaded.tsx'
import { Pager, Table } from '../parts/table.tsx'
import { Timeline } from '../parts/timeline.tsx'
import { type Params, replaceParams } from '../route.ts'
import { World } from '../worlds/world.tsx'
import { RunHeading } from './run-heading.tsx'

/** Browsers limit how often the address may change, so it follows the scrubber once that rests. */
const REST_MS = 600

export function RunView({ name = '', at, page }: Params): JSX.Element {
  return (
    <Loaded asked={useAnswer('run', name)}>
      {(run) => <RunPage run={run} at={parseIndex(at)} page={parseIndex(page) ?? 0} />}
    </Loaded>
  )
}

/** The scrubber's place, which follows the address, and which the address follows in turn. */
function useChosenRev(at: number | undefined): [number | undefined, (rev: number) => void] {
  const [chosen, setChosen] = useState(at)
  const written = useRef<number>(undefined)
  useEffect(() => {
    // By the time that its own place comes back in the address, the scrubber may have moved on.
    if (at === undefined || at !== written.current) setChosen(at)
    written.current = undefined
  }, [at])
  useEffect(() => {
    if (chosen === at) return
    const timer = setTimeout(() => {
      written.current = chosen
      replaceParams({ at: chosen })
    }, REST_MS)
    return () => clearTimeout(timer)
  }, [chosen, at])
  return [chosen, setChosen]
}

function RunPage({ run, at, page }: { run: Run; at: number | undefined; page: number }): JSX.Element {
  const [chosen, setChosen] = useChosenRev(at)
  const [isFollowed] = useState(run.status === 'unfinished')
  const rev = Math.min(run.events - 1, chosen ?? (isFollowed ? run.events : 0))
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
                    <Figure value={value} href={eventHref(formatEventName(stream, at))} />,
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
