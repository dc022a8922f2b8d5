import type { JSX } from 'preact'
import { counted } from '../../../events/numbers.ts'
import { describeLabels } from '../../../events/text.ts'
import { parseIndex } from '../../protocol.ts'
import { useAnswer } from '../answers.ts'
import { Facts, Heading, Section } from '../parts/layout.tsx'
import { EventLink, RunLink, StudyLink } from '../parts/links.tsx'
import { Loaded } from '../parts/loaded.tsx'
import { Pager, Table } from '../parts/table.tsx'
import type { Params } from '../route.ts'
import { showValue } from '../values.ts'

export function SourcesView({ name = '', figure = '', ...params }: Params): JSX.Element {
  const page = parseIndex(params.page) ?? 0
  return (
    <Loaded asked={useAnswer('sources', name, figure, page)}>
      {({ title, expression, where, items, total, pages }) => (
        <>
          <Heading over={['The events behind a figure of ', <StudyLink name={name} />]} title={title}>
            <Facts
              of={[
                ['Expression', <code>{expression}</code>],
                ['Where', where || undefined],
              ]}
            />
          </Heading>
          <Section
            title={`It reads ${counted(total, 'value')}`}
            note="A metric comes from the event named. A count is of its run up to that event."
          >
            <Table
              head={['Run', 'Name', 'Value', 'Event']}
              firstNumeric={2}
              rows={items.map(
                ({
                  run,
                  labels: { phase: _p, arm: _a, condition: _c, seed: _s, ...episode },
                  name,
                  value,
                  event,
                }) => [
                  [<RunLink name={run} />, ' ', describeLabels(episode)],
                  name,
                  value === null ? 'missing' : showValue(value),
                  event && <EventLink name={event} within={run} />,
                ],
              )}
            />
            <Pager page={page} pages={pages} />
          </Section>
        </>
      )}
    </Loaded>
  )
}
