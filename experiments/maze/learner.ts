// The learner. It plans on its working rules, watches the gates, and tests those that it cannot predict.
import type { Recording } from 'antelog'
import { type Action, distance } from './board.ts'
import { LEARNER } from './constants.ts'
import {
  dropAllPriors,
  dropContradictedPriors,
  firstKnowledge,
  noteActivation,
  type Palette,
  revisePalette,
  workingRules,
} from './knowledge.ts'
import { advance, firstScene, type Timing, tickPlates } from './mechanism.ts'
import { directRoute, isBeyondWall, plateRoute, press } from './routes.ts'
import { type Search, withSearch } from './search.ts'
import type { RoomHandle } from './world.ts'

export const POLICIES = {
  repair: { usesPalette: true, dropsPriors: true, keepsPlan: true },
  afresh: { usesPalette: false, dropsPriors: true, keepsPlan: true },
  uncached: { usesPalette: true, dropsPriors: true, keepsPlan: false },
  'keep-assumptions': { usesPalette: true, dropsPriors: false, keepsPlan: true },
} as const

export type Policy = keyof typeof POLICIES

export interface Attempt {
  solved: boolean
  /** The palette as this room leaves it. */
  palette: Palette
}

/** Acts until it reaches the goal, has nothing left to try, or runs out of budget. */
export async function attemptRoom(
  run: Recording,
  world: RoomHandle,
  policy: Policy,
  given: Palette,
): Promise<Attempt> {
  const { usesPalette, dropsPriors, keepsPlan } = POLICIES[policy]
  const palette = usesPalette ? given : {}
  const { board, ...start } = await world.observe()
  const gates = firstKnowledge(board, palette)
  let scene = firstScene(board, start)
  const think = <Result>(thought: (search: Search) => Result): Result => withSearch(run, board, thought)

  /** Returns whether the gates did as the working rules said. */
  async function act(action: Action): Promise<boolean> {
    const before = scene
    const expected = advance(board, workingRules(board, gates), before, action)
    const view = await world.act(action)
    scene = { ...view, sincePress: tickPlates(board, before, view) }
    noteActivation(gates, before, scene)
    if (dropsPriors) dropContradictedPriors(board, gates, scene)
    return scene.open.every((open, gate) => open === expected.open[gate])
  }

  async function follow(route: Action[]): Promise<void> {
    for (const action of route) if (!(await act(action)) || !keepsPlan) return
  }

  /** Presses the plate afresh, steps off, and counts the ticks until its gate shuts. */
  async function releaseTest(plate: number): Promise<void> {
    const cell = board.plates[plate]!
    const crateRemoved = scene.crates.includes(cell)
    const approach = think((search) => press(search, scene, cell))
    for (const action of approach?.actions ?? []) await act(action)
    const index = workingRules(board, gates).wiring.indexOf(plate)
    const gate = gates[index]!
    // The plate turned out to work a gate that has a rule already, so the wiring was all there was to learn.
    if (approach && gate.timing) return
    gate.source = 'tested'
    const release = approach && think((search) => search.stepAside(scene))
    if (release === undefined) return

    await act(release.actions[0]!)
    const elapsed = (): number => scene.sincePress[plate]!
    while (scene.open[index] && elapsed() < LEARNER.patienceTicks) await act('wait')
    gate.timing = timingOf(scene.open[index]!, elapsed())
    run.metric({ releaseTest: { gate: index, plate, timing: gate.timing, crateRemoved } })
  }

  /** The nearest plate whose gate's rule has this source. */
  function nearestPlate(source: 'none' | 'dropped'): number | undefined {
    const gap = (plate: number): number => distance(board, scene.player, board.plates[plate]!)
    const { wiring } = workingRules(board, gates)
    return wiring
      .filter((_, gate) => gates[gate]!.source === source)
      .sort((one, other) => gap(one) - gap(other))[0]
  }

  while (scene.player !== board.goal) {
    const rules = workingRules(board, gates)
    const doubted = isBeyondWall(board, scene) ? undefined : nearestPlate('dropped')
    const route = think(
      (search) =>
        directRoute(search, board, rules, scene) ??
        (doubted === undefined ? plateRoute(search, board, rules, scene) : undefined),
    )
    const untested = doubted ?? nearestPlate('none')
    if (route !== undefined) await follow(route)
    else if (untested !== undefined) await releaseTest(untested)
    else if (!dropsPriors || !dropAllPriors(gates)) break
  }
  return { solved: scene.player === board.goal, palette: revisePalette(palette, board, gates) }
}

function timingOf(stillOpen: boolean, ticksSincePress: number): Timing {
  if (stillOpen) return { kind: 'latched' }
  return ticksSincePress === 1 ? { kind: 'held' } : { kind: 'timed', ticks: ticksSincePress }
}
