// A control tending one season, from its readings alone.
import type { Recording, WorldHandle } from 'antelog'
import type { Action, Readings } from './actions.ts'
import type { Sequence, Transition } from './archive.ts'
import { SEASON_STEPS } from './constants.ts'
import type { Control } from './controls.ts'
import { learn, type Model, priorModel } from './model.ts'
import { type Choice, plan } from './planner.ts'
import { thresholdRule } from './threshold-rule.ts'
import type { Consequence } from './world.ts'

/** Everything that a controller has learned. */
export interface Memory {
  readonly model: Model
  readonly archive: readonly Sequence[]
}

export interface Tended {
  readonly model: Model
  readonly transitions: readonly Transition[]
}

export function emptyMemory(): Memory {
  return { model: priorModel(), archive: [] }
}

/** Returns the model as the season left it. `memory` is not changed, so a caller may let that learning go. */
export async function tend(
  run: Pick<Recording, 'charge' | 'metric'>,
  world: Pick<WorldHandle<Action, Consequence, never, never, Readings>, 'act' | 'observe'>,
  control: Control,
  memory: Memory,
): Promise<Tended> {
  const offered = offeredSequences(control, memory.archive)
  const search = { ...control, options: offered.map((sequence) => sequence.actions) }
  const transitions: Transition[] = []
  let [modelEvaluations, sequenceActions] = [0, 0]
  let { model } = memory
  let before = await world.observe()

  for (let step = 0; step < SEASON_STEPS; step++) {
    const choice: Choice =
      control.depth === 0
        ? { action: thresholdRule(before), modelEvaluations: 0 }
        : plan(model, before, search)
    modelEvaluations += choice.modelEvaluations
    const sequence = choice.option === undefined ? undefined : offered[choice.option]
    if (sequence) sequenceActions++

    const state = sequence && { sequence: memory.archive.indexOf(sequence) }
    const after = await world.act(choice.action, { state })
    const action = after.replacedBy ?? choice.action
    if (control.learns) model = learn(model, before, action, after)
    transitions.push({ before, action, after, assisted: after.replacedBy !== undefined })
    before = after
  }

  if (modelEvaluations > 0) run.charge({ modelEvaluations })
  run.metric({ offeredSequences: offered.length, sequenceActions })
  return { model, transitions }
}

function offeredSequences({ offers }: Control, archive: readonly Sequence[]): Sequence[] {
  return archive.filter(
    (sequence) => offers === 'all' || (offers === 'demonstrated' && sequence.demonstrated),
  )
}
