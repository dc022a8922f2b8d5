// What a learner holds about one room: a working rule for each gate, and the wiring that it has seen.
import { type Board, isCovered, nearestOf } from './board.ts'
import { isOpen, type Rules, type Scene, type Timing } from './mechanism.ts'

/** The timing to expect of a gate, by its paint. */
export type Palette = Record<string, Timing>

export interface GateKnowledge {
  /** The plate that was seen to open it. */
  plate?: number
  timing?: Timing
  /** `dropped` is a prior that was contradicted, and not yet replaced by a measurement. */
  source: 'none' | 'prior' | 'dropped' | 'tested'
}

export function firstKnowledge(board: Board, palette: Palette): GateKnowledge[] {
  return board.paints.map((paint) => ({ timing: palette[paint], source: palette[paint] ? 'prior' : 'none' }))
}

/** Until it is seen to open, a gate is taken to be worked by the nearest plate that is not spoken for. */
export function workingRules(board: Board, gates: readonly GateKnowledge[]): Rules {
  const free = board.plates
    .map((_, plate) => plate)
    .filter((plate) => !gates.some((gate) => gate.plate === plate))
  const wiring = gates.map(({ plate }, gate) => {
    if (plate !== undefined) return plate
    const cells = free.map((each) => board.plates[each]!)
    return free.splice(nearestOf(board, cells, board.gates[gate]!), 1)[0]!
  })
  return { wiring, timings: gates.map(({ timing }) => timing) }
}

/** A gate that opens as a plate goes down is wired to it. */
export function noteActivation(gates: GateKnowledge[], before: Scene, after: Scene): void {
  const pressed = after.sincePress.indexOf(0)
  for (const [index, gate] of gates.entries())
    if (pressed >= 0 && after.open[index] && !before.open[index]) gate.plate ??= pressed
}

export function dropContradictedPriors(board: Board, gates: GateKnowledge[], scene: Scene): void {
  for (const [index, gate] of gates.entries()) {
    if (gate.source !== 'prior' || gate.plate === undefined) continue
    const held = isCovered(scene, board.plates[gate.plate]!)
    if (isOpen(gate.timing, scene.sincePress[gate.plate]!, held) !== scene.open[index]) drop(gate)
  }
}

/** For when the priors leave no route at all. Returns whether there were any. */
export function dropAllPriors(gates: GateKnowledge[]): boolean {
  const assumed = gates.filter(({ source }) => source === 'prior')
  assumed.forEach(drop)
  return assumed.length > 0
}

function drop(gate: GateKnowledge): void {
  gate.timing = undefined
  gate.source = 'dropped'
}

/** What a room has taught: a measured timing replaces its paint's prior, and a contradicted one is forgotten. */
export function revisePalette(palette: Palette, board: Board, gates: readonly GateKnowledge[]): Palette {
  const revised = { ...palette }
  for (const [index, { timing }] of gates.entries()) {
    if (timing === undefined) delete revised[board.paints[index]!]
    else revised[board.paints[index]!] = timing
  }
  return revised
}
