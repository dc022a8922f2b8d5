// Whole episodes of care: the training episode that is branched, and the four evaluated policies.
import { type Calibration, firstBelief, suspectsMismatch } from './belief.ts'
import type { Moment } from './branches.ts'
import { chooseCare } from './care.ts'
import { type Carer, createCarer } from './carer.ts'
import { PROTOCOL } from './constants.ts'
import { chooseByDecisionValue } from './decision-value.ts'
import { prefixOf, type Test } from './investigations.ts'
import { chooseBySelector, type Selector } from './selector.ts'
import { type HabitatHandle, type HabitatRun, liveHabitat } from './world.ts'

export const POLICIES = ['learned', 'ensemble', 'decision-value', 'shuffled'] as const

/** The selector and its control, by the name of the policy that uses each. */
export type Selectors = Record<'learned' | 'shuffled', Selector>

/** Ordinary care, with a checkpoint at each moment. The clock alone picks them. */
export async function collectMoments(run: HabitatRun): Promise<void> {
  const { world, carer } = beginEpisode(run)
  const moments: Moment[] = []
  for (const label of PROTOCOL.momentTicks) {
    await carer.careUntil(label)
    moments.push({ label, world: world.save(), belief: structuredClone(carer.belief) })
  }
  await carer.careUntil(PROTOCOL.episodeTicks)
  carer.settle()
  run.output('moments', moments)
}

export async function evaluatePolicy(run: HabitatRun): Promise<void> {
  const { carer } = beginEpisode(run)
  const { belief } = carer
  const propose = proposerOf(run, carer)
  const counts = { tests: 0, testActions: 0, interruptedTests: 0 }
  let cooldownEnd = 0

  while (carer.ticksLeft() > 0) {
    const mayTest = belief.tick >= cooldownEnd && carer.ticksLeft() >= PROTOCOL.branchTicks
    const test = mayTest ? propose() : undefined
    if (test === undefined) {
      await carer.perform(chooseCare(belief, carer.effort))
      continue
    }
    run.metric({ test, suspected: suspectsMismatch(belief) }, { step: belief.tick })
    const prefix = prefixOf(test, belief)
    const { accepted } = belief
    const ticks = await carer.perform(prefix, () => belief.accepted !== accepted)
    cooldownEnd = belief.tick + PROTOCOL.cooldownTicks
    counts.tests++
    counts.testActions += ticks
    if (ticks < prefix.length) counts.interruptedTests++
  }
  carer.settle()
  run.metric(counts)
}

function proposerOf(run: HabitatRun, { belief, effort }: Carer): () => Test | undefined {
  if (run.arm === 'ensemble') return () => undefined
  if (run.arm === 'decision-value') return () => chooseByDecisionValue(belief, effort)
  const selector = run.input<Selectors>('selectors')[run.arm as keyof Selectors]
  return () => chooseBySelector(selector, belief, effort)
}

function beginEpisode(run: HabitatRun): { world: HabitatHandle; carer: Carer } {
  const world = run.world(liveHabitat, { args: { season: 'care' } })
  const belief = firstBelief(run.input<Calibration>('calibration'))
  return { world, carer: createCarer(run, world, belief, PROTOCOL.episodeTicks) }
}
