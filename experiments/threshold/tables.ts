import type { TableDefinition } from 'antelog'

export const TABLES: Readonly<Record<string, TableDefinition>> = {
  'Ordinary play, out of 16 worlds a seed': {
    by: ['arm'],
    where: 'trial=ordinary',
    columns: {
      'solved, worst seed': 'min(sum(correct) by seed)',
      'solved, best seed': 'max(sum(correct) by seed)',
      'probes a world': 'probes',
      'ambiguous halts': 'sum(ambiguousHalts)',
      'past the budget': 'sum(run.exhausted)',
    },
  },
  Training: {
    by: ['arm'],
    where: 'phase=train, arm!=midpoint',
    columns: {
      parameters: 'parameters',
      'optimizer steps': 'spent.optimizerSteps',
      'rehearsed episodes': 'spent.rehearsedEpisodes',
      'final return, with noise': 'trainingReturn',
      seconds: 'run.seconds',
    },
  },
  'Interventions, over all seeds': {
    by: ['trial', 'arm'],
    where: 'trial=clamp|shuffle|source|forcedHalt',
    columns: {
      episodes: 'count(threshold)',
      solved: 'sum(correct)',
      'probes a world': 'probes',
      'untruthful packets': 'sum(untruthfulPackets)',
      'ambiguous halts': 'sum(ambiguousHalts)',
    },
  },
}
