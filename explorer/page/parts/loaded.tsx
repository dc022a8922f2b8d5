import type { ComponentChildren, JSX } from 'preact'
import { useErrorBoundary } from 'preact/hooks'
import { messageOf } from '../../../events/errors.ts'
import type { Asked } from '../answers.ts'

export function Loaded<Value>(props: {
  asked: Asked<Value>
  children: (value: Value) => ComponentChildren
}): ComponentChildren {
  const { value, error } = props.asked
  if (error) return <Problem message={error} />
  if (value !== undefined) return props.children(value)
  return (
    <p class="note" aria-busy="true">
      Reading the ledger…
    </p>
  )
}

export function Problem({ message }: { message: string }): JSX.Element {
  return (
    <p class="problem" role="alert">
      {message.replace(/\.?$/, '.')}
    </p>
  )
}

/** Recorded data may be anything, and one drawing that cannot use it must not blank the page. */
export function Guarded({
  what,
  children,
}: {
  what: string
  children: ComponentChildren
}): ComponentChildren {
  const [error] = useErrorBoundary()
  return error ? <Problem message={`cannot draw ${what}: ${messageOf(error)}`} /> : children
}
