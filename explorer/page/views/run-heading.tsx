import type { JSX } from 'preact'
import { formatCount } from '../../../events/numbers.ts'
import type { RunView as Run } from '../../queries/run.ts'
import { Facts, Heading } from '../parts/layout.tsx'
import { StudyLink, shortName } from '../parts/links.tsx'
import { StateMark } from '../parts/verdicts.tsx'
import { hrefOf } from '../route.ts'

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
      <Facts
        of={[
          ...Object.entries(labels),
          ['status', <StateMark state={status} />],
          ['events', formatCount(events)],
        ]}
      />
      <nav class="tabs" aria-label="Views of this run">
        {tab('run', 'Run')}
        {Object.keys(incumbents).length > 0 && tab('lineage', 'Lineage')}
        <a href={hrefOf('compare', pair)}>Compare</a>
      </nav>
    </Heading>
  )
}
