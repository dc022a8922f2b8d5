// When does a palette of timing priors help in a room whose paint and wiring may have changed?
import { defineStudy, range } from 'antelog'
import { TRIAL_CAP } from './constants.ts'
import type { Palette } from './knowledge.ts'
import { attemptRoom, POLICIES, type Policy } from './learner.ts'
import { KINDS } from './rooms.ts'
import { trainPalette } from './training.ts'
import { witnessRoom } from './witness.ts'
import { CONDITIONS, gatedRoom } from './world.ts'

const LEARNERS = Object.keys(POLICIES) as Policy[]

/** Repair less another policy, paired within each seed and averaged over the two wirings of one paint. */
function contrast(value: string, other: Policy, paint: string): string {
  const conditions = `condition=${paint}-near|${paint}-cyclic`
  return `${value}[arm=repair, ${conditions}] - ${value}[arm=${other}, ${conditions}] by seed`
}

const OUTCOMES = {
  trials: 'count(solved)',
  solved: 'sum(solved)',
  'out of budget': 'sum(run.exhausted)',
  'mean actions': 'spent.actions',
  'mean search transitions': 'spent.searchTransitions',
}

export default defineStudy({
  name: 'maze',
  title: 'Gate appearance, wiring and bounded planning',
  world: 'gated-rooms',
  worlds: { gatedRoom },
  arms: [...LEARNERS, 'training', 'witness'],
  privileged: ['witness'],
  conditions: CONDITIONS,
  seeds: range(12, 9300),
  quick: { seeds: range(3) },
  budget: TRIAL_CAP,

  phases: {
    train: { arms: ['training'], conditions: [], budget: { actions: KINDS.length * TRIAL_CAP.actions } },
    trial: { arms: LEARNERS, inputs: { palette: { phase: 'train', match: ['seed'] } } },
    witness: { arms: ['witness'] },
  },

  claims: {
    priorsSave: {
      says: 'Under stable paint, repair takes fewer actions than learning afresh.',
      test: `upper(${contrast('spent.actions', 'afresh', 'stable')}) < 0`,
    },
    repairRescues: {
      says: 'Under shuffled paint, repair solves more rooms than keeping assumptions.',
      test: `lower(${contrast('solved', 'keep-assumptions', 'shuffled')}) > 0`,
    },
  },

  tables: {
    'Policies (means include failures)': { where: 'phase=trial', by: ['arm'], columns: OUTCOMES },
    'Policies by paint and wiring': { where: 'phase=trial', by: ['condition', 'arm'], columns: OUTCOMES },
    "The author's witness (privileged)": { where: 'phase=witness', by: ['condition'], columns: OUTCOMES },
    Charges: {
      by: ['phase'],
      columns: { actions: 'sum(spent.actions)', 'search transitions': 'sum(spent.searchTransitions)' },
    },
  },

  limits: [
    'A rebuild of a protocol in a restricted family of authored rooms, not a replication of its results.',
    'The protocol states no claim for the maze: these two are the rebuild’s own.',
    'Uncached replanning can choose other routes, so it is no isolated measure of caching.',
    'A witness that finds no route does not prove that a room has none.',
  ],

  async run(run): Promise<void> {
    if (run.arm === 'training') run.output('palette', await trainPalette(run))
    else if (run.arm === 'witness') await witnessRoom(run, run.world(gatedRoom))
    else await attemptRoom(run, run.world(gatedRoom), run.arm, run.input<Palette>('palette'))
  },
})
