// The carer's hands: it carries out actions in a habitat, and keeps its belief and its accounts.
import type { Recording } from 'antelog'
import { type Belief, MODELS, update } from './belief.ts'
import { chooseCare } from './care.ts'
import type { Action } from './physics.ts'
import type { Consequence, HabitatHandle } from './world.ts'

export interface Carer {
  readonly belief: Belief
  readonly effort: { modelTransitions: number; neighbourComparisons: number }
  /** The consequence of each action so far. */
  readonly consequences: Consequence[]
  /** Each reading's distance from its forecast. */
  readonly forecastErrors: number[]
  ticksLeft(): number
  /** Stops early at the last tick, or once `interrupted` says so. Returns the ticks spent. */
  perform(actions: readonly Action[], interrupted?: () => boolean): Promise<number>
  /** Ensemble care, up to the first decision at or after `tick`. */
  careUntil(tick: number): Promise<void>
  /** Charges the computation so far. */
  settle(): void
}

export function createCarer(run: Recording, world: HabitatHandle, belief: Belief, lastTick: number): Carer {
  const effort = { modelTransitions: 0, neighbourComparisons: 0 }
  const consequences: Consequence[] = []
  const forecastErrors: number[] = []

  async function perform(actions: readonly Action[], interrupted?: () => boolean): Promise<number> {
    const firstTick = belief.tick
    for (const action of actions) {
      if (belief.tick === lastTick || interrupted?.()) break
      // The first commit holds the belief. With the receipts, that gives the belief at any later tick.
      const consequence = await world.act(action, consequences.length === 0 ? { state: belief } : undefined)
      const error = update(belief, action, consequence)
      consequences.push(consequence)
      if (error !== undefined) forecastErrors.push(error)
      effort.modelTransitions += MODELS.length
    }
    return belief.tick - firstTick
  }

  return {
    belief,
    effort,
    consequences,
    forecastErrors,
    perform,
    ticksLeft: (): number => lastTick - belief.tick,
    async careUntil(tick: number): Promise<void> {
      while (belief.tick < Math.min(tick, lastTick)) await perform(chooseCare(belief, effort))
    },
    settle(): void {
      run.charge(effort)
      effort.modelTransitions = 0
      effort.neighbourComparisons = 0
    },
  }
}
