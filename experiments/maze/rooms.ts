// The room generator. Geometry, timing and paint each have their own draw, so conditions stay paired.
import { createRandom, type Random, range } from 'antelog'
import type { Board, Cell, Pieces } from './board.ts'
import { ROOMS } from './constants.ts'
import type { Rules, Timing } from './mechanism.ts'

export const KINDS = ['held', 'timed', 'latched'] as const

export const TRIAL_ROOM_SEED = 0

export interface Recipe {
  /** Picks one of a base seed's rooms. */
  roomSeed: number
  /** Drawn where it is left out. */
  passages?: number
  /** The kind of a training room's one gate. */
  kind?: Timing['kind']
  wiring: 'near' | 'cyclic'
  paint: 'stable' | 'shuffled'
  obstacleDensity: number
}

export interface Room {
  board: Board
  start: Pieces
  rules: Rules
}

type Place = readonly [column: number, row: number]

export function generateRoom(seed: bigint, recipe: Recipe): Room {
  const rooms = createRandom(seed, 'rooms')
  const random = rooms.stream(recipe.roomSeed)
  const passages = recipe.passages ?? random.stream('passages').pick(ROOMS.passages)
  const kinds = recipe.kind ? [recipe.kind] : random.stream('timing').shuffle(KINDS).slice(0, passages)

  // A seed's customs hold in all its rooms: that is what a palette can learn.
  const customs = createRandom(seed, 'customs')
  const ticks = customs.pick(ROOMS.openTicks)
  const customaryPaints = customs.shuffle(ROOMS.paints)
  // Its shuffled rooms share one other draw, so what a palette learns in one of them can serve in the next.
  const shuffledPaints = rooms.stream(TRIAL_ROOM_SEED).stream('paint').shuffle(ROOMS.paints)
  const paints = recipe.paint === 'stable' ? customaryPaints : shuffledPaints

  const { start, ...geometry } = drawGeometry(random.stream('geometry'), passages, recipe.obstacleDensity)
  return {
    board: { ...geometry, paints: kinds.map((kind) => paints[KINDS.indexOf(kind)]!) },
    start,
    rules: {
      wiring: range(passages).map((gate) => (recipe.wiring === 'near' ? gate : (gate + 1) % passages)),
      timings: kinds.map((kind): Timing => (kind === 'timed' ? { kind, ticks } : { kind })),
    },
  }
}

/** A wall with the passages divides the board. The player, plates and crates share a side; the goal has the other. */
function drawGeometry(
  random: Random,
  passages: number,
  obstacleDensity: number,
): Omit<Board, 'paints'> & { start: Pieces } {
  const width = random.pick(ROOMS.widths)
  const height = random.pick(ROOMS.heights)
  const reflected = random.chance(0.5)
  const divide = (width + 1) / 2
  const drawRow = (): number => 1 + random.int(height - 2)
  const player: Place = [1, drawRow()]
  const goal: Place = [width - 2 - random.int(3), drawRow()]

  const rows = random.shuffle([2, (height - 1) / 2, height - 3]).slice(0, passages)
  rows.sort((one, other) => one - other)
  const gates = rows.map((row): Place => [divide, row])
  const plates = rows.map((row): Place => [divide - random.pick(ROOMS.plateDistances), row])
  // A crate lies behind its plate, in line or a row nearer the middle: against a wall it could not be pushed back.
  const crates = plates.map(([column, row]): Place => {
    const inwards = row < height / 2 ? 1 : -1
    return [column - 1, row + inwards * random.int(2)]
  })

  // An obstacle touches nothing, even at a corner, so it never cuts a side in two.
  const taken = [player, goal, ...plates, ...crates]
  const obstacles: Place[] = []
  for (const row of range(height - 4, 2)) {
    for (const column of range(width - 4, 2)) {
      const wanted = random.chance(obstacleDensity) && Math.abs(column - divide) > 1
      const touches = ([x, y]: Place): boolean => Math.abs(x - column) <= 1 && Math.abs(y - row) <= 1
      if (wanted && !taken.some(touches) && !obstacles.some(touches)) obstacles.push([column, row])
    }
  }

  const cellOf = ([column, row]: Place): Cell => row * width + (reflected ? width - 1 - column : column)
  const tiles = Array<string>(width * height).fill('#')
  for (const row of range(height - 2, 1))
    for (const column of range(width - 2, 1)) if (column !== divide) tiles[cellOf([column, row])] = '.'
  for (const gate of gates) tiles[cellOf(gate)] = '.'
  for (const obstacle of obstacles) tiles[cellOf(obstacle)] = '#'
  return {
    width,
    tiles: tiles.join(''),
    goal: cellOf(goal),
    plates: plates.map(cellOf),
    gates: gates.map(cellOf),
    start: { player: cellOf(player), crates: crates.map(cellOf) },
  }
}
