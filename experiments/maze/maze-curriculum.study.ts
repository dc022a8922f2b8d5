// Rooms and palettes that grow together: a bounded form of generation, novelty and transfer.
import { defineStudy, range } from 'antelog'
import { CURRICULUM, TRIAL_CAP } from './constants.ts'
import { runCurriculum } from './curriculum.ts'
import { KINDS } from './rooms.ts'
import { gatedRoom } from './world.ts'

/** The witness, the panel of three, the resident and the donors. */
const EPISODES_A_GENERATION = 1 + 3 + 1 + CURRICULUM.donors

export default defineStudy({
  name: 'maze-curriculum',
  title: 'A curriculum of gated rooms, with a novelty gate and palette transfer',
  world: 'gated-rooms',
  worlds: { gatedRoom },
  arms: ['curriculum'],
  // The witness's episodes lie inside the curriculum's run. They alone hold privileged receipts.
  privileged: ['curriculum'],
  seeds: { train: range(3, 9410) },
  heldOut: [],
  // A development seed on which donors are tried and win.
  quick: { seeds: { train: [11] } },
  budget: { actions: (KINDS.length + CURRICULUM.generations * EPISODES_A_GENERATION) * TRIAL_CAP.actions },

  gates: {
    rooms: [
      'witnessed == 1',
      `solvedIn >= ${CURRICULUM.fewestActions}`,
      `solvedIn <= ${CURRICULUM.mostActions}`,
      `novelty >= ${CURRICULUM.leastNovelty}`,
    ].join(' and '),
  },

  tables: {
    Curricula: {
      by: ['seed'],
      columns: {
        'rooms admitted': 'admitted',
        'rooms rejected': `${CURRICULUM.generations} - admitted`,
        'palette transfers': 'transfers',
        actions: 'spent.actions',
        'search transitions': 'spent.searchTransitions',
      },
    },
    'Charges, rejected children included': {
      by: ['role'],
      columns: {
        episodes: 'count(solved)',
        solved: 'sum(solved)',
        actions: 'sum(spent.actions)',
        'search transitions': 'sum(spent.searchTransitions)',
        'privileged receipts': 'sum(run.privileged)',
      },
    },
  },

  limits: [
    'A bounded adaptation of generation, transfer and novelty, not a reproduction of Enhanced POET.',
    'Admitted rooms are exposed training data. Nothing is held out, so the study makes no claim.',
  ],

  run: runCurriculum,
})
