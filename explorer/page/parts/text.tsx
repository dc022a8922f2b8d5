// Small pieces that every view is set from. Recorded names and values only ever become text nodes.
import type { ComponentChildren, JSX } from 'preact'
import { useEffect } from 'preact/hooks'
import { formatCount, formatNumber } from '../../../events/numbers.ts'
import type { Verdict } from '../../../events/types.ts'
import type { Version } from '../../../projections/versions.ts'
import { hrefOf, hrefWith } from '../route.ts'

export function Heading(props: {
  over: ComponentChildren
  title: string
  children?: ComponentChildren
}): JSX.Element {
  useEffect(() => {
    document.title = `${props.title} · Antelog`
  }, [props.title])
  return (
    <header class="heading">
      <p class="over">{props.over}</p>
      <h1>{props.title}</h1>
      {props.children}
    </header>
  )
}

export function Section(props: {
  title: string
  note?: ComponentChildren
  children: ComponentChildren
}): JSX.Element {
  return (
    <section aria-label={props.title} tabIndex={-1}>
      <h2>{props.title}</h2>
      {props.note && <p class="note">{props.note}</p>}
      {props.children}
    </section>
  )
}

/** Those without a value are left out. */
export function Facts({
  of,
  wide,
}: {
  of: readonly (readonly [string, ComponentChildren])[]
  wide?: boolean
}): JSX.Element {
  return (
    <dl class={wide ? 'facts wide' : 'facts'}>
      {of.map(
        ([term, value]) =>
          value !== undefined &&
          value !== false && (
            <div key={term}>
              <dt>{term}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  )
}

interface TableProps {
  readonly caption?: ComponentChildren
  readonly head: readonly ComponentChildren[]
  readonly rows: readonly (readonly ComponentChildren[])[]
  /** The columns from this one on are set to the right. */
  readonly firstNumeric?: number
}

const MOST_ROWS = 1000

export function Table({ caption, head, rows, firstNumeric = head.length }: TableProps): JSX.Element {
  const classOf = (column: number): string | undefined => (column >= firstNumeric ? 'number' : undefined)
  return (
    <figure class="table">
      {caption && <figcaption>{caption}</figcaption>}
      <div class="scrolls">
        <table>
          <thead>
            <tr>
              {head.map((cell, column) => (
                <th key={column} scope="col" class={classOf(column)}>
                  {cell}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, MOST_ROWS).map((cells, row) => (
              <tr key={row}>
                {cells.map((cell, column) => (
                  <td key={column} class={classOf(column)}>
                    {cell}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length > MOST_ROWS && (
        <p class="note">{formatCount(rows.length - MOST_ROWS)} more rows are not shown.</p>
      )}
    </figure>
  )
}

export function Pager({
  page,
  pages,
  param = 'page',
}: {
  page: number
  pages: number
  param?: string
}): JSX.Element | null {
  const to = (target: number): string => hrefWith({ [param]: target, select: undefined })
  return pages < 2 ? null : (
    <nav class="pager" aria-label="Pages">
      {page > 0 && <a href={to(0)}>First</a>}
      {page > 0 && <a href={to(page - 1)}>Previous</a>}
      <span>
        Page {formatCount(page + 1)} of {formatCount(pages)}
      </span>
      {page + 1 < pages && <a href={to(page + 1)}>Next</a>}
      {page + 1 < pages && <a href={to(pages - 1)}>Last</a>}
    </nav>
  )
}

/** A rounded figure that leads to its events. Its tooltip has every digit. */
export function Figure({ value, href }: { value: number | boolean | null; href: string }): JSX.Element {
  return (
    <a class={value === null ? 'figure missing' : 'figure'} href={href} title={String(value)}>
      {formatNumber(value)}
    </a>
  )
}

export function shortName(name: string): string {
  return name.replace(/^run\//, '')
}

export function eventHref(name: string): string {
  return hrefOf('event', { name })
}

export function EventLink({ name, within }: { name: string; within?: string }): JSX.Element {
  const isWithin = name.slice(0, name.lastIndexOf('@')) === within
  return (
    <a class="name" href={eventHref(name)}>
      {isWithin ? name.slice(within.length) : shortName(name)}
    </a>
  )
}

export function RunLink({ name }: { name: string }): JSX.Element {
  return (
    <a class="name" href={hrefOf('run', { name })}>
      {shortName(name)}
    </a>
  )
}

export function StudyLink({ name }: { name: string }): JSX.Element {
  return <a href={hrefOf('study', { name })}>{name}</a>
}

const VERDICT_TONES = {
  supported: 'good',
  conditional: 'doubt',
  'not supported': 'bad',
  inconclusive: 'doubt',
}

export function VerdictMark({ verdict }: { verdict: Verdict }): JSX.Element {
  return <span class={`mark ${VERDICT_TONES[verdict]}`}>{verdict}</span>
}

export function Holds({ holds }: { holds: boolean | null }): JSX.Element {
  const [tone, word] = holds === null ? ['doubt', 'unknown'] : holds ? ['good', 'holds'] : ['bad', 'fails']
  return <span class={`mark ${tone}`}>{word}</span>
}

export function Verdicts({ of }: { of: Version['verdicts'] }): JSX.Element {
  const claims = Object.entries(of ?? {})
  if (claims.length === 0) return <span class="note">{of ? 'no claims' : 'not concluded'}</span>
  return (
    <ul class="verdicts">
      {claims.map(([claim, verdict]) => (
        <li key={claim}>
          <VerdictMark verdict={verdict} /> {claim}
        </li>
      ))}
    </ul>
  )
}
