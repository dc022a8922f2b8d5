// How plates work gates. The world runs it with the true rules, and a learner with those that it believes.
import { type Action, type Board, isCovered, move, type Pieces, type View } from './board.ts'

/** Open while the plate is held, for some ticks from each press (held or not), or for good. */
export type Timing = { kind: 'held' } | { kind: 'timed'; ticks: number } | { kind: 'latched' }

export interface Rules {
  /** For each gate, the plate that works it. */
  wiring: number[]
  timings: (Timing | undefined)[]
}

export interface Scene extends View {
  /** For each plate, the ticks since it last went down. Null until it has. */
  sincePress: (number | null)[]
}

export function firstScene(board: Board, { player, crates }: Pieces): Scene {
  return { player, crates, open: board.gates.map(() => false), sincePress: board.plates.map(() => null) }
}

/** One tick. A gate with no timing is taken to be shut. */
export function advance(board: Board, rules: Rules, scene: Scene, action: Action): Scene {
  const { player, crates } = move(board, scene, scene.open, action)
  const sincePress = tickPlates(board, scene, { player, crates })
  const open = rules.timings.map((timing, gate) => {
    const plate = rules.wiring[gate]!
    return isOpen(timing, sincePress[plate]!, isCovered({ player, crates }, board.plates[plate]!))
  })
  return { player, crates, open, sincePress }
}

export function tickPlates(board: Board, before: Scene, after: Pieces): (number | null)[] {
  return board.plates.map((cell, plate) => {
    if (isCovered(after, cell) && !isCovered(before, cell)) return 0
    const ticks = before.sincePress[plate]!
    return ticks === null ? null : ticks + 1
  })
}

export function isOpen(timing: Timing | undefined, sincePress: number | null, held: boolean): boolean {
  if (timing === undefined || sincePress === null) return false
  if (timing.kind === 'held') return held
  return timing.kind === 'latched' || sincePress < timing.ticks
}
