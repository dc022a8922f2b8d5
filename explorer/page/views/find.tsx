import type { JSX } from 'preact'
import { useEffect } from 'preact/hooks'
import type { Target } from '../../../projections/find.ts'
import { useAnswer } from '../answers.ts'
import { Loaded } from '../parts/loaded.tsx'
import { eventHref, Heading } from '../parts/text.tsx'
import { hrefOf, type Params } from '../route.ts'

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
    <form class="controls" onSubmit={goTo('find')}>
      <input name="name" aria-label="A study, run or event" placeholder="A study, run or event" required />
      <button type="submit">Find</button>
    </form>
  )
}

/** Opens `view` with a form's fields as its parameters. */
export function goTo(view: string): (event: SubmitEvent) => void {
  return (event) => {
    event.preventDefault()
    const fields = [...new FormData(event.target as HTMLFormElement)]
    location.assign(hrefOf(view, Object.fromEntries(fields.map(([name, value]) => [name, String(value)]))))
  }
}

function hrefOfTarget(target: Target): string {
  if (target.kind === 'study') return hrefOf('study', { name: target.id })
  if (target.kind === 'event') return eventHref(target.name)
  return target.stream.startsWith('run/')
    ? hrefOf('run', { name: target.stream })
    : eventHref(`${target.stream}@0`)
}
