// Matched branches: ten continuations of one checkpoint, and the comparison of their outcomes.
import type { SavedWorld } from 'antelog'
import type { Belief } from './belief.ts'
import { chooseCare, type Effort } from './care.ts'
import { type Carer, createCarer } from './carer.ts'
import { PROTOCOL } from './constants.ts'
import { chooseByDecisionValue } from './decision-value.ts'
import { prefixOf, TESTS, type Test } from './investigations.ts'
import { type Example, featuresOf } from './selector.ts'
import { branchedHabitat, type HabitatHandle, type HabitatRun } from './world.ts'

/** The five continuations that make labels, and the five that only explain them. */
export const LABEL_ARMS = ['ensemble', ...TESTS.map((test) => `test-${test}` as const)] as const
export const DIAGNOSTIC_ARMS = [...TESTS.map((test) => `withheld-${test}` as const), 'full-state'] as const

/** A checkpoint. The world's half stays behind a reference, and no pending plan is part of it. */
export interface Moment {
  /** The tick that was asked for. The belief holds the tick that was reached. */
  label: number
  world: SavedWorld
  belief: Belief
}

interface Outcomes {
  arm: string
  /** The viable time from each moment. */
  viable: number[]
}

/** Runs this arm's continuation of each moment, as an episode. */
export async function continueMoments(run: HabitatRun): Promise<void> {
  const test = TESTS.find((name) => run.arm === `test-${name}` || run.arm === `withheld-${name}`)
  const outcomes: Outcomes = { arm: run.arm, viable: [] }
  for (const { label, world: from, belief } of run.input<Moment[]>('moments')) {
    const prefix = test === undefined ? [] : prefixOf(test, belief)
    // The first care decision follows the prefix's last reading, so a twin makes it with none of them.
    const withheldTicks = run.arm.startsWith('withheld-') ? prefix.length : 0
    const lastTick = Math.min(belief.tick + PROTOCOL.branchTicks, PROTOCOL.episodeTicks)

    async function continueBranch(): Promise<void> {
      const world = run.world(branchedHabitat, { from, args: { withheldTicks } })
      const carer = createCarer(run, world, belief, lastTick)
      run.metric({ prefixActions: await carer.perform(prefix) })
      await (run.arm === 'full-state' ? careWithFullState(carer, world) : carer.careUntil(lastTick))
      carer.settle()
      outcomes.viable.push(carer.consequences.at(-1)!.viable!)
    }
    await run.episode({ moment: label }, continueBranch, { cap: { actions: PROTOCOL.branchTicks } })
  }
  run.output('outcomes', outcomes)
}

/** The same planner, told the true state and coefficients before each decision. It knows no future weather. */
async function careWithFullState(carer: Carer, world: HabitatHandle): Promise<void> {
  while (carer.ticksLeft() > 0) {
    const { beds, health, water } = await world.probe('truth')
    const informed: Belief = { ...carer.belief, beds, readingAges: [0, 0, 0] }
    await carer.perform(chooseCare(informed, carer.effort, [{ health, water, weight: 1 }]))
  }
}

/** Labels each test at each moment, and scores two ways of choosing among the five continuations. */
export async function compareBranches(run: HabitatRun): Promise<void> {
  const outcomes = run.inputs<Outcomes>('outcomes')
  const examples: Example[] = []
  for (const [index, { label, belief }] of run.input<Moment[]>('moments').entries()) {
    const viableAfter = (test?: Test): number =>
      outcomes.find(({ arm }) => arm === (test ? `test-${test}` : 'ensemble'))!.viable[index]!
    const gainOf = (test?: Test): number => viableAfter(test) - viableAfter()

    await run.episode({ moment: label }, () => {
      const effort: Effort = { modelTransitions: 0 }
      const choice = chooseByDecisionValue(belief, effort)
      run.charge({ ...effort })
      run.metric({
        tick: belief.tick,
        ensembleCare: viableAfter(),
        decisionValueChoice: viableAfter(choice),
        decisionValueTest: choice ?? 'none',
        bestTested: Math.max(viableAfter(), ...TESTS.map(viableAfter)),
      })
    })
    for (const test of TESTS) examples.push({ test, features: featuresOf(belief, test), gain: gainOf(test) })
  }
  run.output('examples', examples)
}
