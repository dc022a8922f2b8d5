// The author's witness: with the hidden rules in hand, it shows that a room can be solved by solving it.
import type { Recording } from 'antelog'
import type { View } from './board.ts'
import { firstScene } from './mechanism.ts'
import { plateRoute } from './routes.ts'
import { withSearch } from './search.ts'
import type { RoomHandle } from './world.ts'

/** Returns only whether it reached the goal, so that nothing it knew can enter a learner. */
export async function witnessRoom(run: Recording, world: RoomHandle): Promise<boolean> {
  const { board, ...start } = await world.observe()
  const rules = await world.probe('rules')
  const route = withSearch(run, board, (search) => plateRoute(search, board, rules, firstScene(board, start)))
  let view: View = start
  for (const action of route ?? []) view = await world.act(action)
  return view.player === board.goal
}
