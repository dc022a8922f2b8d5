import type { JSX } from 'preact'
import { parseEventName } from '../../../events/names.ts'
import { counted, formatCount } from '../../../events/numbers.ts'
import type { Change } from '../../../projections/compare-events.ts'
import type { FieldChange } from '../../../projections/compare-runs.ts'
import type { Diff } from '../../../projections/diff.ts'
import { useAnswer, useAnswers, useEvents } from '../answers.ts'
import { MetricChart } from '../parts/chart.tsx'
import { EventList } from '../parts/event-list.tsx'
import { Heading, Section } from '../parts/layout.tsx'
import { eventHref, RunLink } from '../parts/links.tsx'
import { Loaded } from '../parts/loaded.tsx'
import { Table } from '../parts/table.tsx'
import { type Params, submitTo } from '../route.ts'
import { showValue } from '../values.ts'

const AROUND = 3

export function CompareView({ a, b }: Params): JSX.Element {
  const peers = useAnswers('run', a?.startsWith('run/') ? [[a]] : []).value?.[0]?.peers ?? []
  return (
    <>
      <Heading over="Compare" title="Where do two runs part?">
        <form class="controls" onSubmit={submitTo('compare')}>
          <label class="side first">
            A <input name="a" defaultValue={a} list="peers" placeholder="A run, or a study" required />
          </label>
          <label class="side second">
            B <input name="b" defaultValue={b} list="peers" placeholder="Another" required />
          </label>
          <datalist id="peers">
            {peers.map(({ stream }) => (
              <option key={stream} value={stream} />
            ))}
          </datalist>
          <button type="submit" class="primary">
            Compare
          </button>
        </form>
      </Heading>
      {a && b ? (
        <Comparison a={a} b={b} />
      ) : (
        <p class="note">Name two runs, or choose Compare on a run's page.</p>
      )}
    </>
  )
}

function Comparison({ a, b }: { a: string; b: string }): JSX.Element {
  return (
    <Loaded asked={useAnswer('diff', a, b)}>
      {(diff) => (
        <>
          <Divergence diff={diff} />
          {diff.kind === 'runs' && <Charts a={diff.a} b={diff.b} />}
          <Changes title="Verdicts" changes={diff.verdicts} />
          <Changes title="Parts of the plan" changes={diff.plan} />
          {diff.sources.length > 0 && (
            <Section title="Sources that differ">
              <Table head={['File', 'In B']} rows={diff.sources.map(({ path, change }) => [path, change])} />
            </Section>
          )}
          <Changes title="Outcomes" changes={diff.outcomes} />
          <Changes title="Fields" changes={diff.fields} />
        </>
      )}
    </Loaded>
  )
}

function Divergence({ diff }: { diff: Diff }): JSX.Element {
  const { first, runs, fields, onlyInA, onlyInB } = diff
  const unpaired = onlyInA.length + onlyInB.length
  const note =
    diff.kind !== 'runs' &&
    `${formatCount(runs.differing)} of ${counted(runs.compared, 'pair')} of runs differ.${unpaired > 0 ? ` ${counted(unpaired, 'run has', 'runs have')} no pair.` : ''}`
  // Runs of two arms differ in their labels at once. What matters is where they first act or are answered otherwise.
  const revOf = ({ a, b }: Change): number =>
    Math.min(...[a, b].map(({ event }) => parseEventName(event)?.rev ?? Infinity))
  const exchanges = fields.filter(({ field }) =>
    /^((commit|probe)\.action|receipt\.consequence)\b/.test(field),
  )
  const [exchange] = exchanges.toSorted((one, other) => revOf(one) - revOf(other))
  return (
    <>
      <Section title="First divergence" note={note}>
        {first ? <Parting change={first} /> : <p>No compared event differs.</p>}
      </Section>
      {first && exchange && diff.kind === 'runs' && revOf(exchange) > revOf(first) && (
        <Section title="First different action or answer">
          <Parting change={exchange} />
        </Section>
      )}
    </>
  )
}

function Parting({ change }: { change: Change }): JSX.Element {
  return (
    <>
      <p>
        They differ in <code>{change.field}</code>.
      </p>
      <div class="columns parting">
        <Side side={change.a} tone="first" />
        <Side side={change.b} tone="second" />
      </div>
    </>
  )
}

function Side({ side, tone }: { side: Change['a']; tone: string }): JSX.Element {
  const event = parseEventName(side.event)
  return (
    <div class={`side ${tone}`}>
      <p>{event ? <RunLink name={event.stream} /> : 'This run has no such event.'}</p>
      {event && <pre>{showValue(side.value)}</pre>}
      {event && <Around {...event} />}
    </div>
  )
}

function Around({ stream, rev }: { stream: string; rev: number }): JSX.Element {
  return (
    <Loaded asked={useEvents(stream, rev - AROUND, rev)}>
      {(rows) => (
        <EventList
          stream={stream}
          marked={rev}
          rows={rows.filter((row) => Math.abs(row.rev - rev) <= AROUND)}
        />
      )}
    </Loaded>
  )
}

function Charts({ a, b }: { a: string; b: string }): JSX.Element | null {
  const [ours, theirs] =
    useAnswers('charts', [
      [a, 0],
      [b, 0],
    ]).value ?? []
  const shared = (ours?.items ?? []).flatMap((chart) => {
    const other = theirs?.items.find(({ metric }) => metric === chart.metric)
    return other && chart.count > 1
      ? [
          [
            { stream: a, chart },
            { stream: b, chart: other },
          ],
        ]
      : []
  })
  return shared.length === 0 ? null : (
    <Section
      title="Metrics"
      note={[<span class="side first">A</span>, ' and ', <span class="side second">B</span>, ' together.']}
    >
      <div class="charts">
        {shared.map((traces) => (
          <MetricChart key={traces[0]!.chart.metric} traces={traces} />
        ))}
      </div>
    </Section>
  )
}

function Changes({
  title,
  changes,
}: {
  title: string
  changes: readonly (Change & Partial<FieldChange>)[]
}): JSX.Element | null {
  const cell = ({ event, value }: Change['a']): JSX.Element => (
    <a class="figure" href={event ? eventHref(event) : undefined}>
      <code>{showValue(value, 80)}</code>
    </a>
  )
  const isCounted = changes.some(({ count }) => count !== undefined)
  return changes.length === 0 ? null : (
    <Section title={`${title} that differ`}>
      <Table
        head={isCounted ? ['Field', 'First in A', 'First in B', 'Times'] : ['Field', 'In A', 'In B']}
        firstNumeric={3}
        rows={changes.map(({ field, a, b, count = 1 }) => [
          field,
          cell(a),
          cell(b),
          ...(isCounted ? [formatCount(count)] : []),
        ])}
      />
    </Section>
  )
}
