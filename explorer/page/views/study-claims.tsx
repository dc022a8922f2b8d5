import type { JSX } from 'preact'
import type { Comparison, Finding } from '../../../domain/claim.ts'
import { formatCount } from '../../../events/numbers.ts'
import { describeLabels } from '../../../events/text.ts'
import type { StudyView as Study } from '../../queries/study.ts'
import { Intervals, type Strip } from '../parts/intervals.tsx'
import { Section } from '../parts/layout.tsx'
import { Figure, sourcesHref } from '../parts/links.tsx'
import { Table } from '../parts/table.tsx'
import { Holds, VerdictMark } from '../parts/verdicts.tsx'

export function Claims({ study }: { study: Study }): JSX.Element | null {
  const { id, plan, verdicts, outcome } = study
  if (plan.claims.length === 0) return null
  return (
    <Section title="Claims" note={!outcome && 'The study is not concluded, and supports no claim yet.'}>
      {verdicts.map((finding, index) => (
        <Claim key={finding.name} id={id} finding={finding} index={index} />
      ))}
      {!outcome && (
        <Table
          head={['Claim', 'Frozen test']}
          rows={plan.claims.map(({ name, test }) => [name, <code>{test}</code>])}
        />
      )}
    </Section>
  )
}

function Claim({ id, finding, index }: { id: string; finding: Finding; index: number }): JSX.Element {
  const { name, verdict, says, test, cause, requires, comparisons, contrasts } = finding
  const strips = contrasts.map(
    (contrast, at): Strip => ({
      ...contrast,
      hrefOf: (point) => sourcesHref(id, 'interval', index, at, point),
    }),
  )
  const figures = Map.groupBy(strips, ({ of, level }) => `${level} ${of}`)
  return (
    <article class={figures.size > 0 ? 'claim drawn' : 'claim'} aria-label={name}>
      <div>
        <h3>
          {name} <VerdictMark verdict={verdict} />
        </h3>
        {says && <p>{says}</p>}
        {cause && <p>It is inconclusive because {cause}.</p>}
        {verdict === 'conditional' && (
          <p>
            Its test holds. <code>antelog audit</code> checks whether it is {requires.join(' and ')}.
          </p>
        )}
        <p class="test">
          <code>{test}</code>
        </p>
        {comparisons.map((comparison, at) => (
          <Cases
            key={at}
            comparison={comparison}
            isWhole={comparison.test === test}
            hrefOf={(one) => sourcesHref(id, 'test', index, at, one)}
          />
        ))}
      </div>
      <div>
        {[...figures].map(([key, alike]) => (
          <Intervals key={key} strips={alike} />
        ))}
      </div>
    </article>
  )
}

function Cases(props: {
  comparison: Comparison
  isWhole: boolean
  hrefOf(example?: number): string
}): JSX.Element {
  const { test, total, held, examples } = props.comparison
  const sides = examples.map(({ left, right }, at) =>
    [left, right].map((value) => <Figure value={value} href={props.hrefOf(at)} />),
  )
  const written = !props.isWhole && <code>{test}</code>
  if (total === 1)
    return (
      <p class="cases">
        <Holds holds={examples[0]!.holds} /> {sides[0]![0]} against {sides[0]![1]} {written}
      </p>
    )
  return (
    <details class="cases">
      <summary>
        Holds in {formatCount(held)} of {formatCount(total)} cases: <code>{test}</code>
      </summary>
      <Table
        head={['Case', 'Result', 'Left', 'Right']}
        firstNumeric={2}
        rows={examples.map(({ group: { run: _, ...group }, holds }, at) => [
          describeLabels(group),
          <Holds holds={holds} />,
          ...sides[at]!,
        ])}
      />
      <p class="note">
        {examples.length < total && 'These are the first of each result. '}
        <a href={props.hrefOf()}>The events behind all cases</a>
      </p>
    </details>
  )
}
