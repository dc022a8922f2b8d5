import type { JSX } from 'preact'
import { formatEventName } from '../../../events/names.ts'
import { shorten } from '../../../events/text.ts'
import type { EventRow } from '../../queries/events.ts'
import { parseTagged, showValue } from '../values.ts'
import { EventLink } from './links.tsx'

const LONGEST_DATA = 200

export function EventList(props: {
  stream: string
  rows: readonly EventRow[]
  marked: number | undefined
}): JSX.Element {
  return (
    <ol class="events">
      {props.rows.map(({ rev, type, data, cutFrom }) => (
        <li key={rev} aria-current={rev === props.marked}>
          <EventLink name={formatEventName(props.stream, rev)} within={props.stream} />
          <span class={`type ${type}`}>{type}</span>
          <code>
            {cutFrom ? shorten(data, LONGEST_DATA) : showValue(parseTagged(data), LONGEST_DATA).slice(1, -1)}
          </code>
        </li>
      ))}
    </ol>
  )
}
