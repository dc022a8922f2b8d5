import type { JSX } from 'preact'
import { formatCount } from '../../../events/numbers.ts'
import type { StudyView as Study } from '../../queries/study.ts'
import { Section } from '../parts/layout.tsx'
import { Figure, sourcesHref } from '../parts/links.tsx'
import { Table } from '../parts/table.tsx'
import { Holds } from '../parts/verdicts.tsx'
import { replaceParams } from '../route.ts'

export function Matrix({ study, metric }: { study: Study; metric: string | undefined }): JSX.Element | null {
  const { columns, rows, by } = study.matrix
  if (columns.length === 0) return null
  const column = Math.max(0, columns.indexOf(metric ?? ''))
  const numbered = rows.map((row, index) => ({ ...row, index }))
  // A phase that never records the metric would only add rows of "missing".
  const phases = new Set(
    rows.filter(({ values }) => values[column] !== null).map(({ labels }) => labels.phase),
  )
  const cells = numbered.filter(({ labels }) => phases.size === 0 || phases.has(labels.phase))
  const conditions = [...new Set(cells.map(({ labels }) => labels.condition))]
  const heads = by.filter((label) => label !== 'condition')
  const lines = Map.groupBy(cells, ({ labels }) => `${labels.phase} ${labels.arm}`)
  return (
    <Section title="Arms by conditions">
      <Table
        caption={
          <label class="controls">
            Mean over finished runs of
            <select
              value={columns[column]}
              onChange={({ currentTarget }) => replaceParams({ metric: currentTarget.value })}
            >
              {columns.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
        }
        head={[
          ...heads,
          ...conditions.map((condition) => condition || (conditions.length > 1 ? 'no condition' : 'mean')),
        ]}
        firstNumeric={heads.length}
        rows={[...lines.values()].map((line) => [
          ...heads.map((label) => line[0]!.labels[label]),
          ...conditions.map((condition) => {
            const cell = line.find(({ labels }) => labels.condition === condition)
            return (
              cell && (
                <Figure
                  value={cell.values[column]!}
                  href={sourcesHref(study.id, 'matrix', cell.index, column)}
                />
              )
            )
          }),
        ])}
      />
    </Section>
  )
}

export function Tables({ study }: { study: Study }): JSX.Element | null {
  const caveat = study.outcome ? '' : ' The study is not concluded, and only its finished runs count.'
  return study.tables.length === 0 ? null : (
    <Section title="Tables" note={`Every figure leads to the events that it is computed from.${caveat}`}>
      {study.tables.map(({ name, by, columns, rows }, table) => (
        <Table
          key={name}
          caption={[<b>Table {table + 1}. </b>, name]}
          head={[...by, ...columns]}
          firstNumeric={by.length}
          rows={rows.map(({ labels, values }, row) => [
            ...by.map((label) => labels[label]),
            ...values.map((value, column) => (
              <Figure value={value} href={sourcesHref(study.id, 'table', table, row, column)} />
            )),
          ])}
        />
      ))}
    </Section>
  )
}

export function Budgets({ study }: { study: Study }): JSX.Element | null {
  const { id, budgets, matches } = study
  if (budgets.length === 0) return null
  const lines = budgets.map((line, index) => ({ ...line, href: sourcesHref(id, 'budget', index) }))
  const units = [...new Set(lines.map(({ unit }) => unit))]
  const by = Object.keys(budgets[0]!.labels)
  const groups = Map.groupBy(lines, ({ labels }) => JSON.stringify(labels))
  return (
    <Section
      title="Budgets"
      note="What each arm's runs spent together, out of any frozen limit. Unlike units are never added."
    >
      <Table
        head={[...by, ...units]}
        firstNumeric={by.length}
        rows={[...groups.values()].map((group) => [
          ...by.map((label) => group[0]!.labels[label]),
          ...group.map(({ spent, frozen, uncertain, href }) => (
            <div>
              <Figure value={spent} href={href} />
              {uncertain > 0 && <small>and {formatCount(uncertain)} uncertain</small>}
              {frozen !== null && <small>of {formatCount(frozen)}</small>}
            </div>
          )),
        ])}
      />
      {matches.map(({ test, holds }) => (
        <p key={test} class="cases">
          <Holds holds={holds} /> <code>{test}</code>
        </p>
      ))}
    </Section>
  )
}
