// The simulator behind Antelog's world interface: a live habitat, and a branch of a saved one.
import type { StudyRun, World, WorldContext, WorldHandle } from 'antelog'
import { PROTOCOL } from './constants.ts'
import {
  type Action,
  type Coefficients,
  type Health,
  isViable,
  type PerBed,
  type Stations,
  type Water,
} from './physics.ts'
import {
  type Condition,
  drawHabitat,
  drawWeather,
  type Habitat,
  type Reading,
  type Season,
  simulateTick,
  type Weather,
} from './simulator.ts'

/** The world's half of a checkpoint. The carer's half is its `Belief`. */
export interface Snapshot {
  habitat: Habitat
  /** The schedule from the habitat's tick on. */
  weather: Weather[]
}

/** The hidden state, which only the privileged planner is given. */
export interface Truth {
  beds: PerBed<Coefficients>
  health: Health
  water: Water
}

/** A branch's last consequence also holds its viable time, from which the selector's labels are made. */
export interface Consequence extends Reading {
  viable?: number
}

export interface BranchOptions {
  /** For how many ticks the moisture and tank readings are withheld. */
  withheldTicks: number
}

type HabitatWorld = World<Action, Consequence, 'truth', Truth, Stations>
export type HabitatHandle = WorldHandle<Action, Consequence, 'truth', Truth, Stations>
export type HabitatRun = StudyRun<string, Condition, unknown>
type Context<Args> = WorldContext<Condition | '', unknown, Args>

export function liveHabitat(context: Context<{ season: Season }>): HabitatWorld {
  const habitat = drawHabitat(context.seed, context.condition, context.args.season)
  return openHabitat(context, { habitat, weather: drawWeather(habitat) }, 'viable')
}

export function branchedHabitat(context: Context<BranchOptions>): HabitatWorld {
  const { habitat, weather } = context.saved as Snapshot
  const ticks = Math.min(PROTOCOL.branchTicks, weather.length)
  const world = openHabitat(context, { habitat, weather }, 'branchViable')
  let elapsed = 0
  return {
    ...world,
    step(action: Action): Consequence {
      const consequence: Consequence = world.step(action)
      elapsed++
      if (elapsed <= context.args.withheldTicks) {
        consequence.moisture = undefined
        consequence.tank = undefined
      }
      if (elapsed === ticks) consequence.viable = world.viablePercent()
      return consequence
    },
  }
}

function openHabitat(
  context: Context<unknown>,
  { habitat, weather }: Snapshot,
  scoreName: 'viable' | 'branchViable',
): Omit<HabitatWorld, 'step'> & { step(action: Action): Reading; viablePercent(): number } {
  const firstTick = habitat.tick
  const trace = { moistureA: [] as number[], moistureB: [] as number[], tank: [] as number[] }
  let viableBedTicks = 0
  const viablePercent = (): number => (100 * viableBedTicks) / (2 * (habitat.tick - firstTick))
  context.metric({ habitat })

  return {
    viablePercent,
    observe: (): Stations => habitat.stations,
    step(action: Action): Reading {
      const reading = simulateTick(habitat, weather[habitat.tick - firstTick]!, action)
      const { moisture, tank } = habitat.water
      viableBedTicks += Number(isViable(moisture[0])) + Number(isViable(moisture[1]))
      trace.moistureA.push(Math.round(1000 * moisture[0]))
      trace.moistureB.push(Math.round(1000 * moisture[1]))
      trace.tank.push(Math.round(1000 * tank))
      return reading
    },
    probe(): Truth {
      context.annotate({ privileged: true })
      return { beds: habitat.beds, health: habitat.health, water: habitat.water }
    },
    save: (): Snapshot => ({ habitat, weather: weather.slice(habitat.tick - firstTick) }),
    close: (): void => context.metric({ [scoreName]: viablePercent(), trace }),
  }
}
