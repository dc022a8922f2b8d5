// Rebuilds a recorded run's checkpoint at any tick. It only reads the run, which stays as it was.
import type { RecordedEvent } from 'antelog'
import type { Belief } from './belief.ts'
import { PROTOCOL } from './constants.ts'
import type { Action } from './physics.ts'
import { drawWeather, type Habitat, type Reading, simulateTick } from './simulator.ts'
import type { Snapshot } from './world.ts'

interface Step {
  action: Action
  reading: Reading
  /** The carer's belief before the step, where its commit holds one. */
  belief?: Belief
}

/** One world of a recorded run: its true state when it was opened, and every tick after. */
interface Stretch {
  habitat: Habitat
  steps: Step[]
}

/** What the original carer knew: a belief that it committed, and what it did and read from then on. */
export interface Memory {
  belief: Belief
  steps: Step[]
}

/** Simulates the recorded actions again up to `tick`, and checks each reading against the record. */
export function rewind(
  events: readonly RecordedEvent[],
  tick: number,
): { snapshot: Snapshot; memory: Memory } {
  const { habitat, steps } = findStretch(stretchesOf(events), tick)
  const weather = drawWeather(habitat)
  const taken = steps.slice(0, tick - habitat.tick)
  for (const { action, reading } of taken) {
    const again = simulateTick(habitat, weather[habitat.tick]!, action)
    const differs = (['heat', 'rain', 'position', 'moisture', 'tank'] as const).find(
      (field) => reading[field] !== undefined && reading[field] !== again[field],
    )
    if (differs)
      throw new Error(
        `at tick ${habitat.tick} the run read ${differs} ${reading[differs]}, and this simulator gives ` +
          `${again[differs]}. Branch it with the version of the habitat that recorded it`,
      )
  }
  const latest = steps.slice(0, taken.length + 1).findLastIndex(({ belief }) => belief !== undefined)
  return {
    snapshot: { habitat, weather: weather.slice(tick) },
    memory: {
      belief: steps[latest]!.belief!,
      steps: taken.slice(latest).map(({ action, reading }) => ({ action, reading })),
    },
  }
}

function findStretch(stretches: readonly Stretch[], tick: number): Stretch {
  if (stretches.length === 0) throw new Error('the run took no action in a habitat. Name one that did')
  // A branch needs a tick to run, so the episode's last is left out.
  const lastOf = ({ habitat, steps }: Stretch): number =>
    Math.min(habitat.tick + steps.length, PROTOCOL.episodeTicks - 1)
  const found = stretches.find((stretch) => stretch.habitat.tick <= tick && tick <= lastOf(stretch))
  if (found && Number.isInteger(tick)) return found
  const ranges = stretches.map((stretch) => `from ${stretch.habitat.tick} to ${lastOf(stretch)}`).join(' or ')
  throw new Error(`expected --param tick=N with a whole number ${ranges}, got ${JSON.stringify(tick)}`)
}

function stretchesOf(events: readonly RecordedEvent[]): Stretch[] {
  const byWorld = new Map<number | undefined, Stretch>()
  for (const { type, data } of events) {
    if (type === 'metric' && data.values.habitat)
      byWorld.set(data.world, { habitat: structuredClone(data.values.habitat) as Habitat, steps: [] })
    if (type !== 'receipt') continue
    const intent = events[data.of]!
    if (intent.type !== 'commit') continue
    const { world, action, state } = intent.data
    const step = { action, belief: state, reading: data.consequence } as Step
    byWorld.get(world)?.steps.push(step)
  }
  return [...byWorld.values()].filter(({ steps }) => steps.length > 0)
}
