// The image before and after. See "Events" in docs/studies/steering.md.
import type { JSX } from 'preact'
import { useMemo } from 'preact/hooks'
import { formatNumber } from '../../../events/numbers.ts'
import { type Image, type Patch, type Rectangle, withPatch } from '../../../experiments/steering/image.ts'
import { declareTask, measure } from '../../../experiments/steering/task.ts'
import { Facts } from '../parts/layout.tsx'
import { Loaded } from '../parts/loaded.tsx'
import { imageOf, Picture } from '../parts/picture.tsx'
import { type DrawingProps, type Exchange, until, useScene } from './scene.ts'

interface Result {
  readonly original: Image
  readonly selection: Rectangle
  readonly patch?: Patch
}

export function Steering({ run, index, rev }: DrawingProps): JSX.Element {
  return (
    <Loaded asked={useScene<object, Result, object>(run, index)}>
      {({ exchanges: [opening, ...commands] }) =>
        opening && <Images opening={opening.consequence} commands={until(commands, rev)} />
      }
    </Loaded>
  )
}

function Images({
  opening,
  commands,
}: {
  opening: Result
  commands: readonly Exchange<object, Result>[]
}): JSX.Element {
  const task = useMemo(
    () => declareTask({ original: imageOf(opening.original), selection: opening.selection }),
    [opening],
  )
  const history = [task.original]
  for (const { action, consequence } of commands) {
    if ('undo' in action) history.pop()
    else if (consequence.patch) history.push(withPatch(history.at(-1)!, imageOf(consequence.patch)))
  }
  const image = history.at(-1)!
  const { targetError, outsideError } = measure(task, image)
  const last = commands.at(-1)
  return (
    <>
      <div class="pictures">
        <Picture image={task.original} caption="Before, with the selection" selection={task.selection} />
        <Picture image={image} caption="After" />
        <Picture image={task.target} caption="Target" />
      </div>
      <Facts
        of={[
          ['Commands', commands.length],
          ['Last', last?.kind === 'probe' ? 'probe' : (Object.keys(last?.action ?? {})[0] ?? 'none yet')],
          ['Target error', formatNumber(targetError)],
          ['Outside error', formatNumber(outsideError)],
        ]}
      />
    </>
  )
}
