import type { TableDefinition } from 'antelog'

function contrast(metric: string, arm: string, against: string): Record<string, string> {
  const difference = `${metric}[arm=${arm}] - ${metric}[arm=${against}]`
  return {
    difference: `mean(${difference} by seed)`,
    'lower 95%': `lower(${difference} by seed)`,
    'upper 95%': `upper(${difference} by seed)`,
  }
}

export const TABLES: Readonly<Record<string, TableDefinition>> = {
  'Work, held-out reward and forgetting': {
    by: ['condition', 'arm'],
    columns: {
      cargo: 'cargo',
      'held-out': 'heldOut',
      A: 'heldOutA',
      B: 'heldOutB',
      C: 'heldOutC',
      home: 'heldOutHome',
      forgetting: 'forgetting',
    },
  },
  'Held-out reward, mutation minus random search': {
    by: ['condition'],
    columns: contrast('heldOut', 'mutation', 'random'),
  },
  'Delivered cargo, mutation minus memory': {
    by: ['condition'],
    columns: contrast('cargo', 'mutation', 'memory'),
  },
  'Energy of a run': {
    by: ['arm'],
    columns: {
      onboard: 'onboardEnergy',
      external: 'externalEnergy',
      mission: 'energySpent',
      'toxic harvests': 'toxicHarvests',
      probes: 'spent.probes',
      'lost ticks': 'spent.pausedTicks',
    },
  },
  'Computation of a run': {
    by: ['arm'],
    columns: {
      candidates: 'spent.candidates',
      promoted: 'run.promotions',
      training: 'spent.trainingPolicyEvaluations',
      diagnostic: 'spent.diagnosticPolicyEvaluations',
      'all scores': 'spent.trainingPolicyEvaluations + spent.diagnosticPolicyEvaluations',
      'row updates': 'spent.memoryRowUpdates',
    },
  },
}
