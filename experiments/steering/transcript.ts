// A trial that is kept in memory, since a review may record none of it until the rating is in.
import { createRandom } from 'antelog'
import type { Strategy } from './alignment.ts'
import { type Command, openCanvas, type ProbeEdit } from './canvas.ts'
import type { Condition } from './control.ts'
import type { Image } from './image.ts'
import { type Measurement, steer } from './steer.ts'
import { declareTask, type Errors, measure, meetsGuard, type Scene } from './task.ts'

export interface Transcript extends Errors {
  readonly strategy: Strategy
  readonly success: boolean
  readonly predictedValues: number
  readonly commands: readonly (Command | ProbeEdit)[]
  /** One for each proposal. */
  readonly measurements: readonly Measurement[]
}

export async function transcribeTrial(
  scene: Scene,
  strategy: Strategy,
  condition: Condition,
  seed: number,
): Promise<{ image: Image; transcript: Transcript }> {
  const canvas = openCanvas(scene, { condition, random: createRandom(seed), metric() {} })
  const commands: (Command | ProbeEdit)[] = []
  const measurements: Measurement[] = []
  let predictedValues = 0

  function noted<Sent extends Command | ProbeEdit>(command: Sent): Sent {
    commands.push(command)
    return command
  }

  const image = await steer(
    {
      observe: async () => canvas.observe(),
      probe: async (edit) => canvas.probe(noted(edit)),
      act: async (command) => canvas.step(noted(command)),
    },
    strategy,
    {
      charge(cost) {
        predictedValues += cost.predictedValues ?? 0
      },
      decide: (_edit, measurement) => measurements.push(measurement),
    },
  )
  const errors = measure(declareTask(scene), image)
  return {
    image,
    transcript: { strategy, ...errors, success: meetsGuard(errors), predictedValues, commands, measurements },
  }
}
