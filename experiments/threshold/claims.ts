import type { ClaimDefinition } from 'antelog'
import { type Arm, LEARNED_CONTROLS } from './arms.ts'
import { PARAMETER_CAP } from './constants.ts'

/** The most worlds that each shortcut can solve. The tests derive them by enumeration. */
export const CEILINGS = { openLoop: 5, sourceMotor: 1, clamped: 2 }

function always(test: string, arm: Arm, trial = 'ordinary'): string {
  return `all((${test})[arm=${arm}, trial=${trial}])`
}

function solved(arm: Arm, trial = 'ordinary'): string {
  return `sum(correct[arm=${arm}, trial=${trial}])`
}

function onEverySeed(tests: readonly string[]): string {
  return tests.map((test) => `all(${test} by seed)`).join(' and ')
}

/** The first probe is 7, and the second is chosen from (8, 15) where `isUpper` is 1, or from (0, 7) where it is 0. */
function bisects(isUpper: string): string {
  const shift = `8 * ${isUpper}`
  return `firstProbe == 7 and secondProbe == 3 + ${shift} and secondLower == ${shift} and secondUpper == 7 + ${shift}`
}

/** Criteria 1 to 5, which ask about one controller's mechanism. */
function mechanism(arm: Arm): Record<string, ClaimDefinition> {
  return {
    criterion1: {
      says: 'Every answer is right, within four probes.',
      test: always('correct == 1 and probes <= 4', arm),
    },
    criterion2: {
      says: 'No halt is ambiguous, and no action follows a halt.',
      test: always('ambiguousHalts == 0 and actionsAfterHalt == 0', arm),
    },
    criterion3: {
      says: 'Every update leaves a packet whose decoded interval holds the threshold.',
      test: always('untruthfulPackets == 0', arm),
    },
    criterion4: {
      says: 'Every ordinary probe strictly shrinks the version space, and the decoded interval.',
      test: always('stalls == 0', arm),
    },
    criterion5: {
      says: 'do(z=1) leads to (0, 7) and probe 3, do(z=0) to (8, 15) and probe 11, and swapping the packets swaps the probes.',
      test: `${always(bisects('(1 - firstBit)'), arm, 'branch')} and ${always(bisects('firstBit'), arm, 'donor')}`,
    },
  }
}

const COMPARISONS: Record<string, ClaimDefinition> = {
  criterion6: {
    says: 'With shuffled observations, the control and the treatment solve at most 5 + 1 worlds.',
    test: onEverySeed(
      [solved('shuffled'), solved('treatment', 'shuffle')].map(
        (score) => `${score} <= ${CEILINGS.openLoop + 1}`,
      ),
    ),
  },
  criterion7: {
    says: 'The clamped packet solves at most 2 + 1 worlds, and the source motor at most 1 + 1.',
    test: onEverySeed(
      (['clamped', 'sourceMotor'] as const).map((arm) => `${solved(arm)} <= ${CEILINGS[arm] + 1}`),
    ),
  },
  criterion8: {
    says: 'The treatment solves at least two worlds more than every learned control.',
    test: onEverySeed(LEARNED_CONTROLS.map((arm) => `${solved('treatment')} >= ${solved(arm)} + 2`)),
  },
}

const TRAINED = 'phase=train, arm!=midpoint'

const EVIDENCE: Record<string, ClaimDefinition> = {
  criterion9: {
    says: "The world's answer was unavailable when each scored action was committed.",
    test: 'all(spent.actions[phase!=train] > 0)',
    requires: ['sealed', 'blind', 'refereed'],
  },
  criterion10: {
    says: 'Every arm met all 16 worlds, the neural ones on one budget, and the whole record replays from its frozen code.',
    test: [
      'all(count(threshold[trial=ordinary] by slot) == 16 by arm, seed)',
      `min(spent.optimizerSteps[${TRAINED}]) == max(spent.optimizerSteps[${TRAINED}])`,
      `max(parameters[${TRAINED}]) < ${PARAMETER_CAP}`,
    ].join(' and '),
    requires: ['identical'],
  },
}

/** Predictions of the protocol that its ten criteria do not cover. */
const PREDICTIONS: Record<string, ClaimDefinition> = {
  recovers: {
    says: 'After any clamped first probe the treatment updates truthfully, and is right within five probes.',
    test: always('correct == 1 and untruthfulPackets == 0 and probes <= 5', 'treatment', 'clamp'),
  },
  ignoresSource: {
    says: "With the packet fixed, other source bytes leave the treatment's logits as they were.",
    test: always('outputsUnchanged == 1', 'treatment', 'source'),
  },
  forcedHaltsAreGuesses: {
    says: 'A forced halt is recorded as ambiguous, and is right in at most 1 / (U - L + 1) of the worlds.',
    test: [
      '(sum(ambiguousHalts) == count(thresholdsLeft > 1))[arm=treatment, trial=forcedHalt]',
      // The margin is for the rounding of a sum of fractions.
      'all(sum(correct - 1 / thresholdsLeft)[arm=treatment, trial=forcedHalt] <= 1e-9 by seed, variant)',
    ].join(' and '),
  },
  literalPacket: {
    says: "In ordinary play the treatment's two symbols are the very numbers L and U.",
    test: always('symbolsAreBounds == 1', 'treatment'),
  },
}

export const CLAIMS: Record<string, ClaimDefinition> = {
  ...mechanism('treatment'),
  ...COMPARISONS,
  ...EVIDENCE,
  ...PREDICTIONS,
  midpointPasses: {
    says: 'The exact midpoint program passes criteria 1 to 5.',
    test: Object.values(mechanism('midpoint'))
      .map(({ test }) => test)
      .join(' and '),
  },
  boundedControl: {
    says: 'First verdict: a learned hard-packet controller probes, updates and halts on its own (all criteria but 8).',
    test: [1, 2, 3, 4, 5, 6, 7, 9, 10].map((number) => `claim.criterion${number}`).join(' and '),
  },
  architecture: {
    says: 'Second verdict: the hard packet has an advantage over the learned controls (all ten criteria).',
    test: 'claim.boundedControl and claim.criterion8',
  },
}
