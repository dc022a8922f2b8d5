import { defineStudy, range } from 'antelog'
import { CALIBRATION, MISSION_TICKS, SEARCH, SITES } from './constants.ts'
import { REGIMES } from './ecology.ts'
import { experienceMemory } from './experience-memory.ts'
import { field } from './field.ts'
import { fixedHabit } from './fixed-habit.ts'
import { drawAfresh, gatedSearch, mutate, RETENTION_GATE } from './gated-search.ts'
import type { Learner, Notebook } from './learner.ts'
import { runMission } from './mission.ts'
import { TABLES } from './tables.ts'

const LEARNERS = {
  fixed: fixedHabit,
  memory: experienceMemory,
  mutation: (notebook: Notebook): Learner => gatedSearch(notebook, mutate),
  random: (notebook: Notebook): Learner => gatedSearch(notebook, drawAfresh),
}

const CALIBRATIONS = MISSION_TICKS / CALIBRATION.everyTicks
const { fitting, promotion } = CALIBRATION.observations

/** Only these scores may differ in a replay, and only in their last bits. Everything else is exact. */
const CONTINUOUS_SCORES = [
  ...['heldOut', 'heldOutA', 'heldOutB', 'heldOutC', 'heldOutHome', 'forgetting'],
  ...['fittingScore', 'promotionScore', 'promotionGain', 'sunLoss', 'rainLoss', 'windLoss'],
]
const LAST_BITS = { absolute: 2 * Number.EPSILON, relative: 32 * Number.EPSILON }

function spentAlike(unit: string): string {
  return `all(spent.${unit}[arm=mutation] == spent.${unit}[arm=random] by condition, seed)`
}

export default defineStudy({
  name: 'forage',
  title: 'Learn, Forget, Evolve',
  world: 'four-seasons-field',
  arms: ['fixed', 'memory', 'mutation', 'random'],
  conditions: REGIMES,
  seeds: range(24, 1000),
  budget: {
    actions: MISSION_TICKS,
    probes: CALIBRATIONS * (fitting + promotion) * SITES.length,
    candidates: CALIBRATIONS * SEARCH.candidates,
    memoryRowUpdates: CALIBRATIONS * fitting,
  },
  gates: { search: RETENTION_GATE },
  tolerances: Object.fromEntries(CONTINUOUS_SCORES.map((name) => [name, LAST_BITS])),
  claims: {
    beatsRandom: {
      says: 'Mutation earns more held-out reward than matched random search in at least two regimes.',
      test: 'atLeast(2, lower(heldOut[arm=mutation] - heldOut[arm=random] by seed) > 0 by condition)',
    },
    retainsA: {
      says: 'Mutation forgets at most 0.10 of its reward in ecology A, in every regime.',
      test: 'all(forgetting[arm=mutation] <= 0.10 by condition)',
    },
    budgetsMatch: {
      says: 'Both searches spend the same on candidates, for every seed and regime.',
      test: `${spentAlike('candidates')} and ${spentAlike('trainingPolicyEvaluations')}`,
    },
    mutationAdvantage: {
      says: 'Mutation has an advantage: all three parts hold.',
      test: 'claim.beatsRandom and claim.retainsA and claim.budgetsMatch',
    },
  },
  tables: TABLES,
  limits: [
    'This rebuilds a protocol with world equations of its own. It does not replicate the original results.',
    'Held-out trials are unseen weather in the same ecologies, not a new world, and score one decision, not cargo.',
    'Sites do not deplete, foragers do not collide, and calibration reaches every arm without faults.',
    'A linear policy cannot invent a representation, and a finite bank of cue buckets cannot rule out forgetting.',
  ],
  quick: { seeds: { development: range(3) }, heldOut: [] },
  worlds: { field },

  async run(run) {
    const world = run.world(field)
    const learner = LEARNERS[run.arm](run)
    await runMission(world, learner)
    run.output('policy', learner.policy())
  },
})
