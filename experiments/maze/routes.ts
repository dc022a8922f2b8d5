// Routes to the goal under a set of rules, true or believed.
import type { Action, Board, Cell, Pieces } from './board.ts'
import type { Rules, Scene } from './mechanism.ts'
import type { Path, Search } from './search.ts'

type Leg = (from: Pieces) => Path | undefined

/** Straight to the goal: from beyond the wall, or through a gate that is open now and will stay so. */
export function directRoute(search: Search, board: Board, rules: Rules, scene: Scene): Action[] | undefined {
  const openGates = board.gates.map((_, gate) => gate).filter((gate) => scene.open[gate])
  const throughs = isBeyondWall(board, scene) ? [undefined] : openGates
  const routes = throughs.map((gate) => search.walk(scene, board.goal, gate)?.actions)
  return shortestThatWorks(search, board, rules, scene, routes)
}

/** Work the plate of a gate whose timing is known, and then walk through that gate. */
export function plateRoute(search: Search, board: Board, rules: Rules, scene: Scene): Action[] | undefined {
  const routes = rules.timings.map((timing, gate) => {
    if (timing === undefined) return undefined
    const plate = board.plates[rules.wiring[gate]!]!
    const activate: Leg = (from) =>
      timing.kind === 'held' ? search.load(from, plate) : press(search, from, plate)
    return chain(scene, [activate, (from) => search.walk(from, board.goal, gate)])?.actions
  })
  return shortestThatWorks(search, board, rules, scene, routes)
}

/** Makes a plate go down afresh. Whatever rests on it, a crate or the player, comes off first. */
export function press(search: Search, start: Pieces, plate: Cell): Path | undefined {
  const stay = (end: Pieces): Path => ({ actions: [], end })
  return chain(start, [
    (from) => (from.crates.includes(plate) ? search.unload(from, plate) : stay(from)),
    (from) => (from.player === plate ? search.stepAside(from) : stay(from)),
    (from) => search.walk(from, plate),
  ])
}

function chain(start: Pieces, legs: readonly Leg[]): Path | undefined {
  let path: Path = { actions: [], end: start }
  for (const leg of legs) {
    const next = leg(path.end)
    if (next === undefined) return undefined
    path = { actions: [...path.actions, ...next.actions], end: next.end }
  }
  return path
}

/** A path ignores time, so each is rehearsed under the rules: a timed gate may shut too soon. */
function shortestThatWorks(
  search: Search,
  board: Board,
  rules: Rules,
  scene: Scene,
  routes: (Action[] | undefined)[],
): Action[] | undefined {
  return routes
    .filter((route) => route !== undefined)
    .sort((one, other) => one.length - other.length)
    .find((route) => search.rehearse(rules, scene, route).player === board.goal)
}

/** In a passage, or on the goal's side of it. */
export function isBeyondWall({ width, gates, goal }: Board, { player }: Pieces): boolean {
  const wall = gates[0]! % width
  const sideOf = (cell: Cell): number => Math.sign((cell % width) - wall)
  return sideOf(player) !== -sideOf(goal)
}
