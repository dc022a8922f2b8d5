// A room behind Antelog's world interface.
import type { World, WorldContext, WorldHandle } from 'antelog'
import type { Action, Board, View } from './board.ts'
import { ROOMS } from './constants.ts'
import { advance, firstScene, type Rules } from './mechanism.ts'
import { generateRoom, type Recipe, TRIAL_ROOM_SEED } from './rooms.ts'

/** Paint, then wiring. */
export const CONDITIONS = ['stable-near', 'stable-cyclic', 'shuffled-near', 'shuffled-cyclic'] as const

export interface Sight extends View {
  board: Board
}

/** The probe is the witness's: it gives the hidden rules, and its receipt says `privileged`. */
export type RoomHandle = WorldHandle<Action, View, 'rules', Rules, Sight>

/** The room of a recipe. With none, the seed's trial room under the run's hidden condition. */
export function gatedRoom(
  context: WorldContext<string, unknown, Recipe | undefined>,
): World<Action, View, 'rules', Rules, Sight> {
  const { board, start, rules } = generateRoom(context.seed, context.args ?? trialRecipe(context.condition))
  let scene = firstScene(board, start)
  const view = (): View => ({ player: scene.player, crates: scene.crates, open: scene.open })
  context.metric({ rules })

  return {
    observe: (): Sight => ({ board, ...view() }),
    step(action: Action): View {
      scene = advance(board, rules, scene, action)
      return view()
    },
    probe(): Rules {
      context.annotate({ privileged: true })
      return rules
    },
    close: (): void => context.metric({ solved: scene.player === board.goal }),
  }
}

function trialRecipe(condition: string): Recipe {
  const [paint, wiring] = condition.split('-') as [Recipe['paint'], Recipe['wiring']]
  return { roomSeed: TRIAL_ROOM_SEED, paint, wiring, obstacleDensity: ROOMS.obstacleDensity }
}
