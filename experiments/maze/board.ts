// What anyone in a room can see, and how things move there. The world and the learners' searches share it.

/** A cell is row × width + column. */
export type Cell = number

export const MOVES = ['up', 'down', 'left', 'right'] as const
export type Move = (typeof MOVES)[number]
export type Action = Move | 'wait'

export interface Board {
  width: number
  /** A character for each cell, row by row: `#` is a wall or an obstacle, and `.` is anything else. */
  tiles: string
  goal: Cell
  plates: Cell[]
  gates: Cell[]
  /** Each gate's colour. */
  paints: string[]
}

export interface Pieces {
  player: Cell
  crates: Cell[]
}

/** What the player sees after each action. */
export interface View extends Pieces {
  open: boolean[]
}

function neighbour(board: Board, cell: Cell, move: Move): Cell {
  if (move === 'up') return cell - board.width
  if (move === 'down') return cell + board.width
  return move === 'left' ? cell - 1 : cell + 1
}

/** In steps, with no regard for walls. */
export function distance({ width }: Board, from: Cell, to: Cell): number {
  const columns = Math.abs((from % width) - (to % width))
  const rows = Math.abs(Math.floor(from / width) - Math.floor(to / width))
  return columns + rows
}

/** The index of the cell that is nearest to `target`. The first, where several tie. */
export function nearestOf(board: Board, cells: readonly Cell[], target: Cell): number {
  const distances = cells.map((cell) => distance(board, cell, target))
  return distances.indexOf(Math.min(...distances))
}

/** Walls and shut gates stop the player. It pushes one crate at a time, and never into a gate. */
export function move(board: Board, pieces: Pieces, open: readonly boolean[], action: Action): Pieces {
  if (action === 'wait') return pieces
  const player = neighbour(board, pieces.player, action)
  const gate = board.gates.indexOf(player)
  if (board.tiles[player] === '#' || (gate >= 0 && !open[gate])) return pieces
  const crate = pieces.crates.indexOf(player)
  if (crate < 0) return { player, crates: pieces.crates }
  const beyond = neighbour(board, player, action)
  const blocked =
    board.tiles[beyond] === '#' || board.gates.includes(beyond) || pieces.crates.includes(beyond)
  return blocked ? pieces : { player, crates: pieces.crates.with(crate, beyond) }
}

export function isCovered(pieces: Pieces, cell: Cell): boolean {
  return pieces.player === cell || pieces.crates.includes(cell)
}
