import type { ComponentChildren, JSX } from 'preact'
import { useEffect } from 'preact/hooks'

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
