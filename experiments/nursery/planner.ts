// Beam search over the learned model. Archived sequences compete with its best plan by the same cost.
import type { Action, Bed, Readings } from './actions.ts'
import { BEAM_WIDTH, PLAN_COST, TARGET, VIABLE } from './constants.ts'
import { type Model, predict } from './model.ts'

export interface Search {
  readonly depth: number
  readonly actions: readonly Action[]
  /** Sequences of `depth` actions. */
  readonly options: readonly (readonly Action[])[]
}

export interface Choice {
  readonly action: Action
  /** Which option the action begins, where one was cheaper than the beam's best plan. */
  readonly option?: number
  readonly modelEvaluations: number
}

interface Rollout {
  readonly first: Action | undefined
  readonly bed: Bed
  readonly cost: number
}

/** Chooses one action. Nothing is carried over, so every option is reconsidered at the next. */
export function plan(model: Model, now: Readings, { depth, actions, options }: Search): Choice {
  let modelEvaluations = 0
  function extend(rollout: Rollout, action: Action): Rollout {
    modelEvaluations++
    const bed = predict(model, rollout.bed, action, now)
    return { first: rollout.first ?? action, bed, cost: rollout.cost + stepCost(bed) }
  }

  const { moisture, valve, shade } = now
  const start: Rollout = { first: undefined, bed: { moisture, valve, shade }, cost: 0 }
  let beam = [start]
  for (let step = 0; step < depth; step++) {
    const cheapest: Rollout[] = []
    for (const rollout of beam) for (const action of actions) keepIfCheap(cheapest, extend(rollout, action))
    beam = cheapest
  }

  let best = beam[0]!
  let option: number | undefined
  for (const [index, sequence] of options.entries()) {
    const rollout = sequence.reduce(extend, start)
    if (rollout.cost < best.cost) [best, option] = [rollout, index]
  }
  return { action: best.first!, option, modelEvaluations }
}

function stepCost({ moisture, valve }: Bed): number {
  const offTarget = moisture - TARGET
  const outside = Math.max(0, VIABLE.low - moisture, moisture - VIABLE.high)
  return offTarget * offTarget + PLAN_COST.unviable * outside * outside + PLAN_COST.water * valve
}

/** Keeps `beam` in order of cost, and within its width. Of two equal costs the earlier stays ahead. */
function keepIfCheap(beam: Rollout[], rollout: Rollout): void {
  let place = beam.length
  for (; place > 0 && beam[place - 1]!.cost > rollout.cost; place--) {
    if (place < BEAM_WIDTH) beam[place] = beam[place - 1]!
  }
  if (place < BEAM_WIDTH) beam[place] = rollout
}
