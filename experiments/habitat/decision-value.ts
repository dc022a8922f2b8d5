// The decision-value policy: test when the expected gain beats the cost of postponed care.
import { dot } from '../shared/maths.ts'
import type { Belief } from './belief.ts'
import { appraiseVisits, cheapest, type Effort, likelyScenarios, predictCost } from './care.ts'
import { CARE } from './constants.ts'
import { prefixOf, TESTS, type Test } from './investigations.ts'
import { type Action, type Part, SUPPLY } from './physics.ts'

/** The part of the habitat that each test is taken to settle. */
const SETTLES: Record<Test, Part> = { 'delivery-a': 0, 'delivery-b': 1, supply: SUPPLY, isolation: SUPPLY }

export function chooseByDecisionValue(belief: Belief, effort: Effort): Test | undefined {
  const scenarios = likelyScenarios(belief)
  const visits = appraiseVisits(belief, scenarios, effort)
  const weights = scenarios.map(({ weight }) => weight)
  const careCost = cheapest(visits, weights).cost
  const expectedCost = (actions: Action[]): number => {
    const costs = scenarios.map((scenario) => predictCost(belief, scenario, actions, effort))
    return dot(weights, costs)
  }
  const idleCost = expectedCost([])

  let best: { test?: Test; net: number } = { net: 0 }
  for (const test of TESTS) {
    // With the finding in hand, the carer could choose a visit for each answer apart.
    const answers = scenarios.map(({ health }) => health[SETTLES[test]])
    let informedCost = 0
    for (const answer of new Set(answers)) {
      const agreeing = weights.map((weight, index) => (answers[index] === answer ? weight : 0))
      informedCost += cheapest(visits, agreeing).cost
    }
    const gain = careCost - informedCost

    // A test costs what its intervention harms, and the part of care's benefit that falls in its ticks.
    const prefix = prefixOf(test, belief)
    const harm = Math.max(0, expectedCost(prefix) - idleCost)
    const postponedBenefit = ((idleCost - careCost) * prefix.length) / CARE.horizonTicks
    const net = gain - (harm + postponedBenefit)
    if (net > best.net) best = { test, net }
  }
  return best.test
}
