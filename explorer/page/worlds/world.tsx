import type { FunctionComponent, JSX } from 'preact'
import { WORLD as NURSERY } from '../../../experiments/nursery/constants.ts'
import type { RunView } from '../../queries/run.ts'
import { Guarded } from '../parts/loaded.tsx'
import { worldAt } from '../parts/timeline.tsx'
import { Field } from './field.tsx'
import { Habitat } from './habitat.tsx'
import { Maze } from './maze.tsx'
import { Nursery } from './nursery.tsx'
import type { DrawingProps } from './scene.ts'
import { Steering } from './steering.tsx'
import { Threshold } from './threshold.tsx'

/** By the world's frozen name. */
const DRAWINGS = new Map<string | undefined, FunctionComponent<DrawingProps>>([
  ['four-seasons-field', Field],
  [NURSERY, Nursery],
  ['two-bed-habitat', Habitat],
  ['gated-rooms', Maze],
  ['procedural-canvas', Steering],
  ['photo-canvas', Steering],
  ['threshold-below-16', Threshold],
])

export function World({ run, rev }: { run: RunView; rev: number }): JSX.Element | null {
  const Drawing = DRAWINGS.get(run.world)
  if (!Drawing || run.worlds.length === 0) return null
  return (
    <figure class="world" aria-label="The world">
      <Guarded what={`these events as the world ${run.world}`}>
        <Drawing run={run} index={worldAt(run, rev)} rev={rev} />
      </Guarded>
      <figcaption>
        Drawn for the observer from the recorded events, with some that the agent never saw.
      </figcaption>
    </figure>
  )
}
