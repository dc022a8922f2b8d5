// Bounded search. Every move that is tried out, in A* or in checking a route, is one search transition.
import type { Recording } from 'antelog'
import { type Action, type Board, type Cell, distance, MOVES, move, nearestOf, type Pieces } from './board.ts'
import { LEARNER } from './constants.ts'
import { advance, type Rules, type Scene } from './mechanism.ts'

export interface Path {
  actions: Action[]
  end: Pieces
}

export interface Search {
  /** Walks to `target` without moving a crate, through the gate `through` if one is named. */
  walk(from: Pieces, target: Cell, through?: number): Path | undefined
  /** Pushes the nearest crate onto a plate. */
  load(from: Pieces, plate: Cell): Path | undefined
  /** Pushes the crate that lies on a plate off it. */
  unload(from: Pieces, plate: Cell): Path | undefined
  /** Steps to a neighbouring cell that is free. */
  stepAside(from: Pieces): Path | undefined
  /** The scene after `actions`, if `rules` are right. */
  rehearse(rules: Rules, scene: Scene, actions: readonly Action[]): Scene
}

interface Problem {
  /** A lower bound on the actions left, which is 0 at a solution alone. */
  estimate(pieces: Pieces): number
  /** The one crate that may move, and where it may go. */
  crate?: { index: number; allows(cell: Cell): boolean }
  through?: number
}

interface Node {
  pieces: Pieces
  cost: number
  action?: Action
  parent?: Node
}

/** Runs `think`, and charges its transitions. The one that would pass the budget ends the trial as exhausted. */
export function withSearch<Result>(run: Recording, board: Board, think: (search: Search) => Result): Result {
  const allowance = run.remaining('searchTransitions')
  let transitions = 0
  function count(): void {
    if (transitions++ < allowance) return
    run.charge({ searchTransitions: allowance })
    // This charge is past the budget, so it throws.
    run.charge({ searchTransitions: 1 })
  }
  const result = think(createSearch(board, count))
  run.charge({ searchTransitions: transitions })
  return result
}

function createSearch(board: Board, count: () => void): Search {
  const solve = (from: Pieces, problem: Problem): Path | undefined => aStar(board, from, problem, count)
  return {
    walk: (from, target, through) =>
      solve(from, { through, estimate: ({ player }) => distance(board, player, target) }),
    load(from, plate) {
      const index = nearestOf(board, from.crates, plate)
      return solve(from, {
        crate: { index, allows: (cell) => distance(board, cell, plate) <= LEARNER.crateRange },
        estimate({ player, crates }) {
          const pushes = distance(board, crates[index]!, plate)
          return pushes === 0 ? 0 : pushes + distance(board, player, crates[index]!) - 1
        },
      })
    },
    unload: (from, plate) =>
      solve(from, {
        crate: { index: from.crates.indexOf(plate), allows: () => true },
        estimate: ({ player }) => distance(board, player, plate),
      }),
    stepAside: (from) => solve(from, { estimate: ({ player }) => Number(player === from.player) }),
    rehearse(rules, scene, actions) {
      return actions.reduce((before, action) => {
        count()
        return advance(board, rules, before, action)
      }, scene)
    },
  }
}

function aStar(board: Board, start: Pieces, problem: Problem, count: () => void): Path | undefined {
  const { estimate, crate, through } = problem
  const open = board.gates.map((_, gate) => gate === through)
  const keyOf = ({ player, crates }: Pieces): number =>
    player + (crate ? crates[crate.index]! * board.tiles.length : 0)
  const isAllowed = (before: Pieces, after: Pieces): boolean =>
    after.crates === before.crates ||
    (crate !== undefined &&
      after.player === before.crates[crate.index] &&
      crate.allows(after.crates[crate.index]!))

  // Costs are small whole numbers, so the frontier is a stack for each total.
  const frontier: Node[][] = []
  frontier[estimate(start)] = [{ pieces: start, cost: 0 }]
  const cheapest = new Map([[keyOf(start), 0]])
  for (let total = 0; total < frontier.length; total++) {
    for (let node = frontier[total]?.pop(); node; node = frontier[total]?.pop()) {
      if (estimate(node.pieces) === 0) return pathTo(node)
      const cost = node.cost + 1
      for (const action of MOVES) {
        count()
        const pieces = move(board, node.pieces, open, action)
        if (!isAllowed(node.pieces, pieces) || (cheapest.get(keyOf(pieces)) ?? Infinity) <= cost) continue
        cheapest.set(keyOf(pieces), cost)
        const bound = Math.max(total, cost + estimate(pieces))
        frontier[bound] ??= []
        frontier[bound].push({ pieces, cost, action, parent: node })
      }
    }
  }
  return undefined
}

function pathTo(last: Node): Path {
  const actions: Action[] = []
  for (let node = last; node.parent; node = node.parent) actions.push(node.action!)
  return { actions: actions.reverse(), end: last.pieces }
}
