// Do tests that a learned selector picks keep two beds viable for longer than ensemble care alone?
import { defineStudy, type PhaseDefinition, range } from 'antelog'
import { compareBranches, continueMoments, DIAGNOSTIC_ARMS, LABEL_ARMS } from './branches.ts'
import { calibrate } from './calibration.ts'
import { COMPARISON_TABLES, comparisonPhases } from './comparison-plan.ts'
import { PROTOCOL } from './constants.ts'
import { collectMoments, evaluatePolicy, POLICIES, type Selectors } from './policies.ts'
import { type Example, fitSelector, shuffleLabels } from './selector.ts'
import { CONDITIONS, type Condition } from './simulator.ts'
import { branchedHabitat, type HabitatRun, liveHabitat } from './world.ts'

const TRAINING = { seeds: 'train', conditions: CONDITIONS.filter((condition) => condition !== 'compound') }

const CALIBRATION: PhaseDefinition<string, Condition> = {
  arms: ['calibration'],
  conditions: [],
  budget: { actions: PROTOCOL.measurementTicks + PROTOCOL.validationTicks },
}

/** Paired within each seed, and averaged over its conditions. */
function advantage(policy: string, over: string): string {
  return `viable[phase=evaluate, arm=${policy}] - viable[phase=evaluate, arm=${over}]`
}

function fit(run: HabitatRun): void {
  const examples = run.inputs<Example[]>('examples').flat()
  const learned = fitSelector(examples)
  const selectors: Selectors = { learned, shuffled: shuffleLabels(learned) }
  run.metric({ labels: examples.length })
  run.output('selectors', selectors)
}

const PHASE_RUNS = {
  'calibrate-train': calibrate,
  care: collectMoments,
  branch: continueMoments,
  diagnose: continueMoments,
  compare: compareBranches,
  fit,
  calibrate,
  evaluate: evaluatePolicy,
}

export default defineStudy({
  name: 'habitat',
  title: 'Do questions change outcomes? Learned tests against ensemble care',
  world: 'two-bed-habitat',
  worlds: { liveHabitat, branchedHabitat },
  arms: [...new Set<string>([...POLICIES, ...LABEL_ARMS, ...DIAGNOSTIC_ARMS, 'calibration', 'observer'])],
  privileged: ['full-state'],
  conditions: CONDITIONS,
  seeds: { train: range(6, 9100), heldout: range(12, 9200) },
  heldOut: ['heldout'],
  quick: { seeds: { train: [0], heldout: [100, 101] } },

  phases: {
    'calibrate-train': { ...CALIBRATION, seeds: 'train' },
    care: {
      ...TRAINING,
      arms: ['ensemble'],
      budget: { actions: PROTOCOL.episodeTicks },
      inputs: { calibration: { phase: 'calibrate-train', match: ['seed'] } },
    },
    ...comparisonPhases('care', PROTOCOL.momentTicks.length, TRAINING),
    fit: {
      seeds: 'train',
      together: true,
      arms: ['learned'],
      conditions: [],
      budget: { actions: 0 },
      inputs: { examples: { phase: 'compare' } },
    },
    calibrate: { ...CALIBRATION, seeds: 'heldout' },
    evaluate: {
      seeds: 'heldout',
      arms: POLICIES,
      budget: { actions: PROTOCOL.episodeTicks },
      inputs: { calibration: { phase: 'calibrate', match: ['seed'] }, selectors: { phase: 'fit' } },
    },
  },

  claims: {
    primary: {
      says: 'The learned selector keeps the beds viable for longer than ensemble care.',
      test: `lower(${advantage('learned', 'ensemble')} by seed) > 0`,
    },
    exploratory: {
      says: 'Secondary: the learned selector does better than one with shuffled labels.',
      test: `lower(${advantage('learned', 'shuffled')} by seed) > 0`,
    },
  },

  tables: {
    'Primary contrast: learned less ensemble, in points of viable time': {
      where: 'phase=evaluate',
      by: ['phase'],
      columns: {
        seeds: 'count(viable by seed)',
        mean: `mean(${advantage('learned', 'ensemble')} by seed)`,
        'lower 95%': `lower(${advantage('learned', 'ensemble')} by seed)`,
        'upper 95%': `upper(${advantage('learned', 'ensemble')} by seed)`,
      },
    },
    'Policies on held-out seeds, per episode': {
      where: 'phase=evaluate',
      by: ['arm'],
      columns: {
        'viable %': 'viable',
        'tests started': 'tests',
        interrupted: 'interruptedTests',
        'test actions': 'testActions',
      },
    },
    'Viable % by condition': {
      where: 'phase=evaluate',
      by: ['condition'],
      columns: Object.fromEntries(POLICIES.map((policy) => [policy, `viable[arm=${policy}]`])),
    },
    ...COMPARISON_TABLES,
    Calibration: {
      where: 'phase=calibrate-train|calibrate',
      by: ['phase'],
      columns: {
        habitats: 'count(forecastError)',
        measurement: 'measurementActions',
        validation: 'validationActions',
        'forecast error': 'forecastError',
      },
    },
    Charges: {
      by: ['phase'],
      columns: {
        actions: 'sum(spent.actions)',
        'model transitions': 'sum(spent.modelTransitions)',
        'neighbour comparisons': 'sum(spent.neighbourComparisons)',
      },
    },
  },

  limits: [
    'A rebuild of a protocol in an authored world, not a replication of its results.',
    "A seed's five conditions are correlated: the interval rests on seeds, not on episodes.",
    'The full-state planner is a privileged reference, not an oracle or an upper bound.',
    'Best tested is chosen in hindsight, so chance alone puts it above ensemble care.',
    'A twin measures the worth of moisture and tank readings, not of every kind of information.',
    'Choosing few tests or none is a possible result, and no proof of learning.',
  ],

  run: (run): void | Promise<void> => PHASE_RUNS[run.phase](run),
})
