import type { JSX } from 'preact'
import { useMemo } from 'preact/hooks'
import { PAGE_SIZES } from '../../protocol.ts'
import type { EventRow } from '../../queries/events.ts'
import { type Asked, useAnswers } from '../answers.ts'
import { parseTagged, showValue } from '../values.ts'
import { EventLink } from './text.tsx'

/** The pages that hold the revs from `first` to `last`, as one list. */
export function useEvents(stream: string, first: number, last: number): Asked<EventRow[]> {
  const [from, to] = [pageOfRev(Math.max(0, first)), pageOfRev(Math.max(0, first, last))]
  const { value, error } = useAnswers(
    'events',
    Array.from({ length: to - from + 1 }, (_, index) => [stream, from + index]),
  )
  return { value: useMemo(() => value?.flat(), [value]), error }
}

export function pageOfRev(rev: number): number {
  return Math.floor(rev / PAGE_SIZES.events)
}

export function EventList(props: {
  stream: string
  rows: readonly EventRow[]
  marked: number | undefined
}): JSX.Element {
  return (
    <ol class="events">
      {props.rows.map(({ rev, type, data, cutFrom }) => (
        <li key={rev} aria-current={rev === props.marked}>
          <EventLink name={`${props.stream}@${rev}`} within={props.stream} />
          <span class={`type ${type}`}>{type}</span>
          <code>{cutFrom ? `${data.slice(0, 200)}…` : showValue(parseTagged(data), 200).slice(1, -1)}</code>
        </li>
      ))}
    </ol>
  )
}
