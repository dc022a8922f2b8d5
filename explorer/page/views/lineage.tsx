import type { JSX } from 'preact'
import { formatEventName, parseEventName } from '../../../events/names.ts'
import { counted, formatNumber } from '../../../events/numbers.ts'
import type { Decision } from '../../../projections/lineage/decision.ts'
import type { Candidate } from '../../../projections/lineage/family.ts'
import { parseIndex } from '../../protocol.ts'
import type { LineageView as Lineage } from '../../queries/run.ts'
import { useAnswer } from '../answers.ts'
import { Facts, Section } from '../parts/layout.tsx'
import { EventLink } from '../parts/links.tsx'
import { Loaded } from '../parts/loaded.tsx'
import { Pager, Table } from '../parts/table.tsx'
import { Holds } from '../parts/verdicts.tsx'
import type { Params } from '../route.ts'
import { describeCost, showValue } from '../values.ts'
import { Graph, TONES } from './lineage-graph.tsx'
import { RunHeading } from './run-heading.tsx'

export function LineageView({ name = '', select, ...params }: Params): JSX.Element {
  const starts = useAnswer('lineage', name, 0).value?.starts ?? []
  const rev = parseIndex(select)
  const page =
    rev === undefined
      ? (parseIndex(params.page) ?? 0)
      : Math.max(
          0,
          starts.findLastIndex((start) => start <= rev),
        )
  return (
    <>
      <Loaded asked={useAnswer('run', name)}>{(run) => <RunHeading run={run} view="lineage" />}</Loaded>
      <Loaded asked={useAnswer('lineage', name, page)}>
        {(lineage) => {
          const { items, incumbents, total, pages } = lineage
          const wanted = rev === undefined ? incumbents[0]?.id : formatEventName(name, rev)
          const selected = items.find(({ id }) => id === wanted) ?? items[0]
          if (!selected) return <p class="note">There is no candidate here.</p>
          return (
            <Section
              title={counted(total, 'candidate')}
              note="Drag to pan, and scroll to zoom. Choose a candidate to see its gate's evidence."
            >
              <Graph key={items[0]!.id} stream={name} lineage={lineage} selected={selected.id} />
              <Pager page={page} pages={pages} />
              <Details candidate={selected} lineage={lineage} />
            </Section>
          )
        }}
      </Loaded>
    </>
  )
}

function Details({ candidate, lineage }: { candidate: Candidate; lineage: Lineage }): JSX.Element {
  const { id, status, parents, cost, decisions } = candidate
  const { stream, rev } = parseEventName(id)!
  const rollbacks = lineage.rollbacks.filter(({ from, to }) => from === id || to === id)
  return (
    <article class="chosen columns" aria-label="Chosen candidate" aria-live="polite">
      <div>
        <h3>
          Candidate @{rev} <span class={`mark ${TONES[status]}`}>{status}</span>
        </h3>
        <Facts
          wide
          of={[
            ['Value', <EventLink name={id} within={stream} />],
            [
              'Lineage',
              `${candidate.lineage}${lineage.incumbents.some((one) => one.id === id) ? ', whose incumbent it is' : ''}`,
            ],
            [
              'Parents',
              parents.length === 0
                ? 'none'
                : parents.map((parent) => [<EventLink name={parent} within={stream} />, ' ']),
            ],
            ['Cost', describeCost(cost) || undefined],
            [
              'Rollbacks',
              rollbacks.length > 0 &&
                [
                  ...Map.groupBy(
                    rollbacks,
                    ({ to, reason }) => `${to === id ? 'to it' : 'from it'}${reason ? ` (${reason})` : ''}`,
                  ),
                ].map(([how, alike]) => (
                  <div key={how}>
                    {how} {alike.map(({ event }) => [<EventLink name={event} within={stream} />, ' '])}
                  </div>
                )),
            ],
          ]}
        />
      </div>
      <div>
        {decisions.map((decision) => (
          <Gate key={decision.event} decision={decision} stream={stream} />
        ))}
        {decisions.length === 0 && <p class="note">No promotion or rejection names it.</p>}
      </div>
    </article>
  )
}

function Gate({ decision, stream }: { decision: Decision; stream: string }): JSX.Element {
  const { type, event, reason, gate, checks, cited, evidence } = decision
  return (
    <>
      <h3>
        {type === 'promotion' ? 'Promotion' : 'Rejection'} <EventLink name={event} within={stream} />
      </h3>
      {checks.length > 0 && (
        <Table
          head={['The frozen gate', 'Result', 'Evidence', 'Against']}
          firstNumeric={2}
          rows={checks.map(({ test, holds, left, right }) => [
            <code>{test}</code>,
            <Holds holds={holds} />,
            formatNumber(left),
            formatNumber(right),
          ])}
        />
      )}
      <Facts
        wide
        of={[
          ['Gate', gate ? <code>{gate}</code> : "none is frozen, so this decision is the author's word"],
          ['Reason', reason],
          [
            'Evidence',
            cited.length === 0 ? (
              <code>{showValue(evidence)}</code>
            ) : (
              cited.map(({ event, values }) => (
                <div key={event}>
                  <EventLink name={event} within={stream} /> <code>{showValue(values)}</code>
                </div>
              ))
            ),
          ],
        ]}
      />
    </>
  )
}
