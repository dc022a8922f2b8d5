import type { JSX } from 'preact'
import { parseEventName } from '../../../events/names.ts'
import { formatNumber } from '../../../events/numbers.ts'
import { hrefOf } from '../route.ts'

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

export function sourcesHref(study: string, ...figure: (string | number | undefined)[]): string {
  return hrefOf('sources', { name: study, figure: figure.filter((part) => part !== undefined).join('.') })
}

/** `within` is a stream whose name goes without saying. */
export function EventLink({ name, within }: { name: string; within?: string }): JSX.Element {
  const isWithin = within !== undefined && parseEventName(name)?.stream === within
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
