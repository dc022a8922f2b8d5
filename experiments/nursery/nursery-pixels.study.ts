import { type BlobValue, defineStudy, range, type StudyRun } from 'antelog'
import { SEASON_STEPS, TRAINING_SEASONS, WORLD } from './constants.ts'
import type { Learner } from './learner-protocol.ts'
import { pairedColumns } from './paired-columns.ts'
import { withLearner } from './pixel-learner.ts'
import { checkPixelParams, type PixelParams } from './pixel-params.ts'
import { pixelWorld } from './pixel-world.ts'

type Arm = 'trained' | 'untrained'
type Run = StudyRun<Arm, string, PixelParams>

/** A learner's seed fits a signed 32-bit integer. */
const LEARNER_SEEDS = 0x8000_0000
const inputs = { weights: { phase: 'train' } }

const trained = 'viability[phase=evaluate, arm=trained]'
const LEARNING_GAIN = `${trained} - viability[phase=evaluate, arm=untrained] by seed`
const APPEARANCE_GAIN = `viability[phase=transfer] - ${trained} by seed`

export default defineStudy({
  name: 'nursery-pixels',
  title: 'The Conservatory 0.3 from pixels, with a substitute for DreamerV3 unless another learner is given',
  world: WORLD,
  arms: ['trained', 'untrained'],
  conditions: ['familiar', 'changed'],
  seeds: { train: [5000], evaluation: range(8, 6000) },
  heldOut: ['evaluation'],
  params: { learner: '', trainingSeasons: TRAINING_SEASONS } as PixelParams,
  files: { learner: 'substitute-learner.mjs' },
  budget: { actions: SEASON_STEPS },
  phases: {
    train: {
      arms: ['trained'],
      conditions: ['familiar'],
      budget: { actions: TRAINING_SEASONS * SEASON_STEPS },
    },
    evaluate: { seeds: 'evaluation', conditions: ['familiar'], inputs },
    transfer: { seeds: 'evaluation', arms: ['trained'], conditions: ['changed'], inputs },
  },
  quick: { seeds: { train: [0], evaluation: range(2, 12) }, params: { trainingSeasons: 2 } },

  claims: {
    frozen: {
      test: 'min(weightsUnchanged[phase!=train]) == 1',
      says: 'The learner saved the same weights after each evaluation as it was given before.',
    },
    learns: {
      test: `claim.frozen and lower(${LEARNING_GAIN}) > 0`,
      says: 'With frozen weights, the trained learner keeps moisture viable for longer than the untrained one.',
    },
  },

  tables: {
    'Frozen weights': {
      by: ['arm', 'condition'],
      where: 'phase!=train',
      columns: { viability: 'viability', water: 'water', actions: 'sum(spent.actions)' },
    },
    'Viability: trained less untrained, paired by seed (95%)': {
      by: ['phase'],
      where: 'phase=evaluate',
      columns: pairedColumns(LEARNING_GAIN),
    },
    'Viability: changed less familiar appearance, paired by seed (95%)': {
      by: ['arm'],
      where: 'arm=trained, phase!=train',
      columns: pairedColumns(APPEARANCE_GAIN),
    },
    Training: {
      by: ['arm'],
      where: 'phase=train',
      columns: { actions: 'spent.actions', updates: 'spent.updates', viability: 'viability' },
    },
  },

  limits: [
    'The default learner is a substitute: a small deep Q-network of ours. It says nothing about DreamerV3.',
    'One training seed and a small budget: a feasibility baseline.',
    'Not ranked against the structured controls, which see other inputs and adapt within a season.',
    'A small difference under one changed appearance would not establish visual invariance.',
    'A learner given as a command is not frozen. A replay plays its answers back, and does not check them.',
  ],

  worlds: { pixelWorld },
  check: ({ params }) => checkPixelParams(params),
  // Each run starts its own process, so weights and the policy's random stream are restored for each condition.
  run: (run) => withLearner(run, (learner) => (run.phase === 'train' ? train : evaluate)(run, learner)),
})

async function train(run: Run, learner: Learner): Promise<void> {
  run.metric({ learner: await learner.start(run.random.int(LEARNER_SEEDS), true) })
  const untrained = (await learner.save()).weights
  const parent = run.candidate(untrained)
  for (const season of range(run.params.trainingSeasons))
    await run.episode({ season }, () => watchSeason(run, learner))

  const { weights, updates } = await learner.save()
  run.charge({ updates })
  run.promote(run.candidate(weights, { parents: [parent] }), { reason: 'the end of training' })
  run.output('weights', { trained: weights, untrained } satisfies Record<Arm, BlobValue>)
}

async function evaluate(run: Run, learner: Learner): Promise<void> {
  const given = run.input<Record<Arm, BlobValue>>('weights')[run.arm]
  await learner.start(run.random.int(LEARNER_SEEDS), false, given)
  await run.episode({ season: 0 }, () => watchSeason(run, learner))
  const { weights } = await learner.save()
  run.metric({ weights, weightsUnchanged: Buffer.compare(weights.bytes(), given.bytes()) === 0 })
}

/** The learner is shown the last sight too, for its reward. That action is not taken. */
async function watchSeason(run: Run, learner: Learner): Promise<void> {
  const world = run.world(pixelWorld)
  let sight = await world.observe()
  for (;;) {
    const action = await learner.choose(sight)
    if (sight.last) return
    sight = await world.act(action)
  }
}
