// The first phase of `habitat-branch`: it turns a tick of a recorded run into a moment to branch.

import type { StudyRun, World, WorldContext } from 'antelog'
import { MODELS, update } from './belief.ts'
import type { Moment } from './branches.ts'
import { type Memory, rewind } from './rewind.ts'
import type { Snapshot } from './world.ts'

export interface BranchParams {
  tick: number
}

export async function restoreMoment(run: StudyRun<string, string, BranchParams>): Promise<void> {
  const world = run.world(restoredHabitat)
  const { belief, steps } = await world.observe()
  for (const { action, reading } of steps) update(belief, action, reading)
  run.charge({ modelTransitions: steps.length * MODELS.length })
  const moment: Moment = { label: run.params.tick, world: world.save(), belief }
  run.output('moments', [moment])
}

export function restoredHabitat(
  context: WorldContext<string, BranchParams>,
): World<never, never, never, never, Memory> {
  const { snapshot, memory } = rewind(context.sourceEvents(), context.params.tick)
  return { observe: (): Memory => memory, save: (): Snapshot => snapshot }
}
