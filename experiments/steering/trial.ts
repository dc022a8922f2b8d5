// What the two studies share: how a trial is recorded, and how it is reported.
import type { PlanDefinition, Recording } from 'antelog'
import { BUDGET, GUARD } from './constants.ts'
import { type Journal, PRESERVATION_GATE } from './steer.ts'

/** Each proposal is a candidate whose parent is the last edit kept. The lineage starts at the original. */
export function recordInto(run: Recording): Journal {
  let incumbent = run.candidate({ edit: [0, 0] })
  return {
    charge: (cost) => run.charge(cost),
    decide(edit, measurement, isKept) {
      const candidate = run.candidate({ edit }, { parents: [incumbent] })
      const evidence = [run.metric(measurement)]
      if (isKept) {
        run.promote(candidate, { evidence })
        incumbent = candidate
      } else {
        run.reject(candidate, { evidence, reason: 'it missed the target or changed the outside' })
        run.rollback(incumbent, { reason: 'the edit is undone' })
      }
    },
  }
}

const COLUMNS = {
  success: 'success',
  'target error': 'targetError',
  'outside error': 'outsideError',
  commands: 'spent.commands',
  proposals: 'spent.proposals',
  undone: 'run.rejections',
  'predicted values': 'spent.predictedValues',
}

export const SHARED_PLAN = {
  budget: BUDGET,
  gates: { main: PRESERVATION_GATE },
  tables: {
    'Means of a trial, by strategy': { by: ['arm'], columns: COLUMNS },
    'Means of a trial, by condition': { by: ['condition', 'arm'], columns: COLUMNS },
  },
} satisfies Partial<PlanDefinition>

export const PRESERVES_OUTSIDE = {
  says: 'No trial leaves the outside of its selection changed by more than the limit.',
  test: `all(outsideError <= ${GUARD.outsideError})`,
}

export const SHARED_LIMITS = [
  'This rebuilds a protocol with a control and limits of its own. It does not replicate the original results.',
  'Predicted pixel-channel values are not FLOPs or time, and the searches judge unequal numbers of positions.',
  'Numerical fit says nothing of how an edit looks. This study holds no human judgments.',
]
