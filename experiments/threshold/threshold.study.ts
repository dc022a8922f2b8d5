import { defineStudy, range } from 'antelog'
import { ARMS, CONTROLLERS, PACKET_ARMS } from './arms.ts'
import { CLAIMS } from './claims.ts'
import { loadWeights } from './controller.ts'
import { runTrial } from './episode.ts'
import { checkParams, FULL, QUICK } from './params.ts'
import { TABLES } from './tables.ts'
import { train } from './training.ts'
import { interventions, ordinaryTrial } from './trials.ts'
import { hiddenThreshold } from './world.ts'

const TRAINED_WEIGHTS = { weights: { phase: 'train', match: ['arm', 'seed'] } } as const

export default defineStudy({
  name: 'threshold',
  title: 'The R12 version-space controller',
  world: 'threshold-below-16',
  arms: ARMS,
  seeds: range(3, 9001),
  sealed: true,
  phases: {
    train: {},
    score: { inputs: TRAINED_WEIGHTS },
    intervene: { arms: PACKET_ARMS, inputs: TRAINED_WEIGHTS },
  },
  params: FULL,
  claims: CLAIMS,
  tables: TABLES,
  limits: [
    'A pass shows a bounded closed-loop mechanism only: the whole policy unrolls into a finite circuit.',
    'It shows no general reasoning, language transfer or novelty, and a no-go authorizes no work on a language model.',
    'The 16 scored worlds are the 16 that training rehearses. A fresh seed is a fresh training run, not a new task.',
    'A fixed packet does not scale: four symbols of F_17 cannot hold the intervals of 409 worlds.',
    'Every network is told that probes, answers and symbols are ordered, and training includes random first probes.',
    'The shared training recipe was tuned on the treatment, so a control that trails it may only be under-tuned.',
    'Criteria 3 to 5 read a packet by the answers that its controller can still give, not by its literal symbols.',
  ],
  quick: { seeds: { development: range(1) }, heldOut: [], params: QUICK },
  worlds: { hiddenThreshold },
  check: ({ params }) => checkParams(params),

  async run(run) {
    if (run.phase === 'train') {
      if (run.arm === 'midpoint') run.output('weights', new Float64Array())
      else train(run)
      return
    }
    const controller = CONTROLLERS[run.arm](run.random)
    loadWeights(controller, run.input('weights'))
    const trials = run.phase === 'score' ? [ordinaryTrial(run.arm)] : interventions(run.params.clamps)
    for (const trial of trials) await runTrial(run, controller, trial)
  },
})
