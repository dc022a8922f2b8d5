import type { JSX } from 'preact'
import { useEffect } from 'preact/hooks'
import { formatEventName } from '../../../events/names.ts'
import type { Target } from '../../../projections/find.ts'
import { useAnswer } from '../answers.ts'
import { Heading } from '../parts/layout.tsx'
import { eventHref } from '../parts/links.tsx'
import { Loaded } from '../parts/loaded.tsx'
import { hrefOf, type Params, submitTo } from '../route.ts'

/** Goes to whatever a name stands for, as `antelog show` would. */
export function FindView({ name = '' }: Params): JSX.Element {
  const asked = useAnswer('find', name)
  useEffect(() => asked.value && location.replace(hrefOfTarget(asked.value)), [asked.value])
  return (
    <>
      <Heading over="Find" title={name}>
        <FindForm />
      </Heading>
      <Loaded asked={asked}>{() => null}</Loaded>
    </>
  )
}

export function FindForm(): JSX.Element {
  return (
    <form class="controls" onSubmit={submitTo('find')}>
      <input name="name" aria-label="A study, run or event" placeholder="A study, run or event" required />
      <button type="submit">Find</button>
    </form>
  )
}

function hrefOfTarget(target: Target): string {
  if (target.kind === 'study') return hrefOf('study', { name: target.id })
  if (target.kind === 'event') return eventHref(target.name)
  return target.stream.startsWith('run/')
    ? hrefOf('run', { name: target.stream })
    : eventHref(formatEventName(target.stream, 0))
}
