// The one estimator of every arm: a policy gradient over a tree that plays all 16 thresholds at once.
// Thresholds, halting and answers are summed exactly. Probes and writes are drawn, and get a score-function term.
import { GAINS, PROBE_COST, TRAINING } from './constants.ts'
import { type Chooser, type Controller, type Decision, HEADS } from './controller.ts'
import { bell, type Distribution, softmax } from './distributions.ts'
import { logistic, propagate, type Signal, signal, type Tape } from './tape.ts'
import { answerProbe, BITS, type Bit, THRESHOLDS, WORLD_COUNT } from './task.ts'

/** The conditions under which one tree is played. */
export interface Rehearsal {
  readonly source: readonly number[]
  readonly budget: number
  /** A probe that is made before the controller's first, on top of the budget. */
  readonly opening?: number
  /** Where observations are shuffled: by probes left and by threshold, the threshold that answers instead. */
  readonly standIns?: readonly (readonly number[])[]
  readonly actionSpread: number
  readonly symbolSpread: number
  readonly observationNoise: number
  /** The chance that the controller decides whether to halt. Otherwise it halts when the budget is spent. */
  readonly haltFreedom: number
  /** Picks an index with these chances. The tree has no other randomness. */
  draw(chances: readonly number[]): number
}

/**
 * Running means of past returns, by probes left and by how many thresholds share a branch. They are taken off
 * the returns that weigh a drawn choice, which lowers the gradient's variance and leaves its mean as it is.
 */
export interface Baselines {
  readonly probes: number[]
  readonly writes: number[]
}

/** Thresholds that have given the same answers so far, and so share the controller's state. */
interface Branch {
  readonly thresholds: readonly number[]
  readonly state: Signal
  readonly lastBit: Bit | undefined
  readonly probesLeft: number
  /** The chance that the controller has not halted before. */
  readonly reach: number
}

/** Returns the mean reward over the thresholds, and adds an unbiased estimate of its gradient to the slopes. */
export function rehearse(controller: Controller, rehearsal: Rehearsal, baselines: Baselines): number {
  const { source, budget, opening, standIns, draw, haltFreedom } = rehearsal
  const tape: Tape = []
  const flipChances = [1 - rehearsal.observationNoise / 2, rehearsal.observationNoise / 2]

  /** This and the next three return the reward from here on, summed over the branch's thresholds. */
  function play(branch: Branch): number {
    const { thresholds, state, probesLeft, reach } = branch
    const lastBit = branch.lastBit === undefined ? undefined : ((branch.lastBit ^ draw(flipChances)) as Bit)
    const decision = controller.decide(tape, state, { lastBit, source })
    const { outputs, scheduled } = decision

    const freedom = scheduled === undefined ? haltFreedom : 0
    const wish = logistic(GAINS.halt * outputs.values[HEADS.halt]!)
    const mustHalt = scheduled === 'halt' || probesLeft === 0
    const halting = freedom * wish + (1 - freedom) * Number(mustHalt)
    const ifHalting = halting === 0 ? 0 : answer(outputs, thresholds, reach * halting)
    // To ask for a probe past the budget is to fail.
    const ifProbing = mustHalt ? 0 : chooseProbe(decision, branch, reach * (1 - halting))

    // The derivative, by the halting output, of the chance to get here and halt.
    const haltingSlope = reach * freedom * GAINS.halt * wish * (1 - wish)
    outputs.slopes[HEADS.halt]! += haltingSlope * (ifHalting - ifProbing)
    return halting * ifHalting + (1 - halting) * ifProbing
  }

  function answer(outputs: Signal, thresholds: readonly number[], reach: number): number {
    const { chances, reinforce } = bell(outputs, HEADS.answer, WORLD_COUNT, rehearsal.actionSpread)
    let successes = 0
    for (const threshold of thresholds) {
      successes += chances[threshold]!
      reinforce(threshold, reach * chances[threshold]!)
    }
    return successes
  }

  function chooseProbe({ outputs, scheduled }: Decision, branch: Branch, reach: number): number {
    if (typeof scheduled === 'number') return makeProbe(scheduled, branch, reach)
    const { chances, reinforce } = bell(outputs, HEADS.probe, WORLD_COUNT, rehearsal.actionSpread)
    const probe = draw(chances)
    const reward = makeProbe(probe, branch, reach)
    reinforce(probe, reach * advantage(baselines.probes, branch, reward))
    return reward
  }

  function makeProbe(probe: number, branch: Branch, reach: number): number {
    const probesLeft = branch.probesLeft - 1
    const sides: [number[], number[]] = [[], []]
    for (const threshold of branch.thresholds) {
      const answering = standIns?.[probesLeft]?.[threshold] ?? threshold
      sides[answerProbe(answering, probe)].push(threshold)
    }

    let total = -PROBE_COST * branch.thresholds.length
    for (const bit of BITS) {
      if (sides[bit].length === 0) continue
      const drawn: Drawn[] = []
      const state = controller.update(tape, branch.state, probe, bit, drawingChooser(rehearsal, drawn))
      const next: Branch = { thresholds: sides[bit], state, lastBit: bit, probesLeft, reach }
      const reward = play(next)
      const weight = reach * advantage(baselines.writes, next, reward)
      for (const { from, choice } of drawn) from.reinforce(choice, weight)
      total += reward
    }
    return total
  }

  const root: Branch = {
    thresholds: THRESHOLDS,
    state: signal(controller.start),
    lastBit: undefined,
    probesLeft: opening === undefined ? budget : budget + 1,
    reach: 1 / WORLD_COUNT,
  }
  const total = opening === undefined ? play(root) : makeProbe(opening, root, root.reach)
  propagate(tape)
  return total / WORLD_COUNT
}

interface Drawn {
  readonly from: Distribution
  readonly choice: number
}

function drawingChooser({ draw, symbolSpread }: Rehearsal, drawn: Drawn[]): Chooser {
  function choose(from: Distribution): number {
    const choice = draw(from.chances)
    drawn.push({ from, choice })
    return choice
  }
  return {
    among: (outputs, count) => choose(softmax(outputs, count)),
    near: (outputs, index, count) => choose(bell(outputs, index, count, symbolSpread)),
  }
}

function advantage(means: number[], { probesLeft, thresholds }: Branch, reward: number): number {
  const place = probesLeft * WORLD_COUNT + thresholds.length - 1
  const mean = means[place] ?? 0
  means[place] = mean + TRAINING.baselineRate * (reward - mean)
  return reward - mean
}
