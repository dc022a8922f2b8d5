import { defineStudy } from 'antelog'
import { challengeWorld, GATE_CASES, REPORTING_CASES } from './challenge-cases.ts'
import { CHALLENGE, SEASON_STEPS, TOLERATED_LOSS, WORLD } from './constants.ts'
import { runCurriculum } from './curriculum.ts'

const { generations, mutations, hardest, easiest } = CHALLENGE
/** The founding season, the mutations, two reports, and the gate's cases for the founder and each proposal. */
const MOST_SEASONS =
  1 + generations * mutations + 2 * REPORTING_CASES.length + (1 + generations) * GATE_CASES.length

export default defineStudy({
  name: 'nursery-challenge',
  title: 'The Conservatory 0.3: does a curriculum of mutated environments keep and add capabilities?',
  world: WORLD,
  arms: ['ungated', 'gated'],
  seeds: { exposed: [4000] },
  heldOut: [],
  budget: { actions: MOST_SEASONS * SEASON_STEPS },
  quick: { seeds: { exposed: [0] } },

  gates: {
    environment: `trialViability >= ${hardest} and trialViability <= ${easiest} and (rank ?? 0) == 1`,
    gated: `count(loss) == ${GATE_CASES.length} and max(loss) <= ${TOLERATED_LOSS}`,
  },

  claims: {
    'ungated-keeps': {
      test: 'lost[arm=ungated] == 0',
      says: 'With no gate, the model loses none of its demonstrated capabilities.',
    },
    'gated-keeps': {
      test: 'lost[arm=gated] == 0',
      says: 'With the regression gate, the model loses none of its demonstrated capabilities.',
    },
    progress: {
      test: 'any(gained > 0 and lost == 0 by arm)',
      says: 'One of the two versions gains a capability and loses none.',
    },
  },

  tables: {
    Capabilities: {
      by: ['arm'],
      columns: {
        kept: 'kept',
        lost: 'lost',
        gained: 'gained',
        absent: 'absent',
        proposed: 'proposed',
        inherited: 'inherited',
        actions: 'spent.actions',
      },
    },
    'Viability of the frozen model on the exposed reporting cases': {
      by: ['arm', 'case'],
      where: 'stage=report-before|report-after',
      columns: { before: 'viability[stage=report-before]', after: 'viability[stage=report-after]' },
    },
    'Mutated environments': {
      by: ['arm', 'generation'],
      where: 'stage=select',
      columns: {
        tried: 'count(viability)',
        admitted: `count(viability >= ${hardest} and viability <= ${easiest})`,
        hardest: 'min(viability)',
        easiest: 'max(viability)',
      },
    },
  },

  limits: [
    'One curriculum for each version, in a small synthetic world: an observation, with no interval.',
    'The reporting cases are exposed development evidence, not a held-out test.',
    'The gated version spends more actions, on its gate.',
    'Four generations of one model are not open-ended evolution, and not a reproduction of POET.',
  ],

  worlds: { challengeWorld },
  run: runCurriculum,
})
