import { type PhaseDefinition, type PlanDefinition, range, type TableDefinition } from 'antelog'
import { PROBE_HORIZONS, SEASON_STEPS, TRAINING_SEASONS, WORLD } from './constants.ts'
import { CONTROLS, type ControlName } from './controls.ts'
import { pairedColumns } from './paired-columns.ts'
import { PERTURBATIONS } from './season.ts'

const arms = Object.keys(CONTROLS) as ControlName[]
const inputs = { trained: { phase: 'train', match: ['arm'] } } satisfies PhaseDefinition['inputs']
const GAIN_OVER_FRESH = 'viability - viability[arm:=fresh] by seed'

export const nurseryPlan = {
  name: 'nursery',
  title: 'The Conservatory 0.3: keeping moisture viable through a hidden change',
  world: WORLD,
  arms,
  conditions: PERTURBATIONS,
  privileged: ['guarded'],
  seeds: { train: range(TRAINING_SEASONS, 1000), evaluation: range(8, 2000), reference: [3000] },
  heldOut: ['evaluation', 'reference'],
  budget: { actions: SEASON_STEPS },
  phases: {
    train: { together: true, conditions: [], budget: { actions: TRAINING_SEASONS * SEASON_STEPS } },
    evaluate: { seeds: 'evaluation', conditions: [], inputs },
    perturb: { seeds: 'evaluation', firstSeeds: 2, inputs },
    probe: { seeds: 'reference', conditions: [], budget: { actions: 0, probes: SEASON_STEPS }, inputs },
  },

  // The protocol's comparisons are descriptive, so they are tables. These are what makes them comparable.
  claims: {
    'equal-actions': {
      test: 'min(sum(spent.actions) by arm) == max(sum(spent.actions) by arm)',
      says: 'Every control took the same number of actions.',
    },
    unassisted: {
      test: 'sum(run.privileged[arm!=guarded]) == 0',
      says: 'No control but the guarded one got help.',
    },
  },

  tables: {
    'Evaluation, and the paired difference from fresh memory (95%, descriptive)': {
      by: ['arm'],
      where: 'phase=evaluate',
      columns: {
        viability: 'viability',
        ...pairedColumns(GAIN_OVER_FRESH),
        recovered: 'count(recovery)',
        recovery: 'sum(recovery ?? 0) / count(recovery)',
      },
    },
    'Training, evaluation and perturbations together': {
      by: ['arm'],
      where: 'phase!=probe',
      columns: {
        actions: 'sum(spent.actions)',
        viability: 'viability',
        water: 'sum(water)',
        'model evaluations': 'sum(spent.modelEvaluations)',
        'from sequences': 'sum(sequenceActions)',
        assisted: 'sum(run.privileged)',
        seconds: 'sum(run.seconds)',
      },
    },
    'Viability under perturbation': perturbationTable((condition) => `viability[condition=${condition}]`),
    'Steps to recover under perturbation (missing where a season never did)': perturbationTable(
      (condition) => `recovery[condition=${condition}]`,
    ),
    'Common probes': {
      by: ['arm'],
      where: 'phase=probe',
      columns: {
        ...Object.fromEntries(PROBE_HORIZONS.map((horizon) => [`RMSE at ${horizon}`, `rmse${horizon}`])),
        transitions: 'spent.probes',
        'predicted steps': 'spent.predictedSteps',
      },
    },
    'Sequence archive': {
      by: ['arm'],
      where: 'phase=train',
      columns: { stored: 'storedSequences', demonstrated: 'demonstratedSequences' },
    },
  },

  limits: [
    'A rebuild of a protocol in a small synthetic world with our own equations: not a replication, and not biology.',
    'The planner, the target and the prior are authored. Fresh memory is not an agent without knowledge.',
    'The controls differ on purpose in what they sense, do and are helped with. Equal actions are not equal computation.',
    'The paired intervals are descriptive: one training history, and no other family of worlds.',
    "The guard reads the simulator's state. It is no credit to the learner, and guarantees nothing.",
    'The 16 probe starts lie on one trajectory. They do not repeat the training.',
    'A recovery of 8 can mean that moisture never left the viable range.',
  ],
} satisfies PlanDefinition<ControlName>

function perturbationTable(column: (condition: string) => string): TableDefinition {
  const columns = Object.fromEntries(PERTURBATIONS.map((condition) => [condition, column(condition)]))
  return { by: ['arm'], where: 'phase=perturb', columns }
}
