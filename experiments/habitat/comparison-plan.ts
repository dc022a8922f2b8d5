// The part of the plan that `habitat` and `habitat-branch` share: one comparison's phases and tables.
import type { PhaseDefinition, TableDefinition } from 'antelog'
import { DIAGNOSTIC_ARMS, LABEL_ARMS } from './branches.ts'
import { PROTOCOL } from './constants.ts'
import { TESTS } from './investigations.ts'
import type { Condition } from './simulator.ts'

type Arm = (typeof LABEL_ARMS)[number] | (typeof DIAGNOSTIC_ARMS)[number] | 'observer'

/** The phases that follow `source`, whose runs each output this many moments. */
export function comparisonPhases(
  source: string,
  momentCount: number,
  shared: Pick<PhaseDefinition<never, Condition>, 'seeds' | 'conditions'>,
): Record<'branch' | 'diagnose' | 'compare', PhaseDefinition<Arm, Condition>> {
  const match = ['condition', 'seed'] as const
  const moments = { phase: source, match }
  const branches = { ...shared, budget: { actions: momentCount * PROTOCOL.branchTicks }, inputs: { moments } }
  return {
    branch: { ...branches, arms: LABEL_ARMS },
    diagnose: { ...branches, arms: DIAGNOSTIC_ARMS },
    // It takes nothing from `diagnose`, so no twin and no privileged run can become a label.
    compare: {
      ...shared,
      arms: ['observer'],
      budget: { actions: 0 },
      inputs: { moments, outcomes: { phase: 'branch', match } },
    },
  }
}

export const COMPARISON_TABLES: Record<string, TableDefinition> = {
  'Matched branches (full-state is privileged)': {
    where: 'phase=branch|diagnose',
    by: ['arm'],
    columns: {
      branches: 'count(branchViable)',
      'viable %': 'branchViable',
      'prefix actions': 'prefixActions',
    },
  },
  'Worth of the readings: test less withheld twin, in points': {
    where: 'phase=branch|diagnose',
    by: ['condition'],
    columns: Object.fromEntries(
      TESTS.map((test) => [test, `branchViable[arm=test-${test}] - branchViable[arm=withheld-${test}]`]),
    ),
  },
  'Choosing among the five continuations, viable %': {
    where: 'phase=compare',
    by: ['condition'],
    columns: {
      'ensemble care': 'ensembleCare',
      'decision-value choice': 'decisionValueChoice',
      'best tested (in hindsight)': 'bestTested',
    },
  },
}
