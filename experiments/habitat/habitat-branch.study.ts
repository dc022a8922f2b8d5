// One matched comparison, from a tick of any recorded habitat run:
//   antelog run habitat-branch --from run/habitat/evaluate/learned/supply/9200 --param tick=200

import { defineStudy } from 'antelog'
import { compareBranches, continueMoments, DIAGNOSTIC_ARMS, LABEL_ARMS } from './branches.ts'
import { COMPARISON_TABLES, comparisonPhases } from './comparison-plan.ts'
import { restoredHabitat, restoreMoment } from './restore.ts'
import { rewind } from './rewind.ts'
import { CONDITIONS } from './simulator.ts'
import { branchedHabitat } from './world.ts'

const PHASE_RUNS = {
  restore: restoreMoment,
  branch: continueMoments,
  diagnose: continueMoments,
  compare: compareBranches,
}

export default defineStudy({
  name: 'habitat-branch',
  title: 'Ten matched continuations of a recorded habitat run',
  world: 'two-bed-habitat',
  worlds: { restoredHabitat, branchedHabitat },
  arms: [...LABEL_ARMS, ...DIAGNOSTIC_ARMS, 'observer'],
  privileged: ['full-state'],
  // The recorded run's own condition takes the place of these.
  conditions: CONDITIONS,
  seeds: 'from-run',
  params: { tick: 224 },
  // The whole study is quick.
  quick: {},
  phases: { restore: { arms: ['observer'], budget: { actions: 0 } }, ...comparisonPhases('restore', 1, {}) },
  tables: COMPARISON_TABLES,
  limits: [
    'One moment of one run, chosen after the run was seen: an illustration, which supports no claim.',
    'The full-state planner is a privileged reference, not an oracle or an upper bound.',
    'Best tested is chosen in hindsight.',
  ],
  /** A run or a tick that cannot be rewound is refused before anything is frozen. */
  check({ sourceEvents, params }): void {
    rewind(sourceEvents(), params.tick)
  },
  run: (run): void | Promise<void> => PHASE_RUNS[run.phase](run),
})
