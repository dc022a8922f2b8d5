// A finite library of six-action sequences from training, each with the evidence for it.
import { sum } from '../shared/maths.ts'
import { type Action, type Readings, waterUsed } from './actions.ts'
import { ARCHIVE_CAP, DEMONSTRATED_GAIN, PLAN_STEPS, TARGET } from './constants.ts'

export interface Transition {
  readonly before: Readings
  /** As it was executed. */
  readonly action: Action
  readonly after: Readings
  readonly assisted: boolean
}

export interface Source {
  /** The source seed's place among the training seeds. A controller is never told the seed itself. */
  readonly seedIndex: number
  /** The checkpoint with which that season began. */
  readonly modelParent: string
}

export interface Sequence extends Source {
  readonly actions: readonly Action[]
  readonly startStep: number
  readonly startMoisture: number
  readonly endMoisture: number
  readonly water: number
  readonly assisted: boolean
  readonly demonstrated: boolean
}

/**
 * Cuts a season into sequences, and adds the new ones while there is room. A stored sequence takes
 * new evidence only where that demonstrates it for the first time.
 */
export function archiveSeason(
  archive: readonly Sequence[],
  season: readonly Transition[],
  source: Source,
): Sequence[] {
  const stored = new Map(archive.map((sequence) => [sequence.actions.join(), sequence]))
  for (let startStep = 0; startStep + PLAN_STEPS <= season.length; startStep += PLAN_STEPS) {
    const sequence = describe(season.slice(startStep, startStep + PLAN_STEPS), startStep, source)
    const key = sequence.actions.join()
    const known = stored.get(key)
    const isKept = known ? sequence.demonstrated && !known.demonstrated : stored.size < ARCHIVE_CAP
    if (isKept) stored.set(key, sequence)
  }
  return [...stored.values()]
}

function describe(steps: readonly Transition[], startStep: number, source: Source): Sequence {
  const startMoisture = steps[0]!.before.moisture
  const endMoisture = steps.at(-1)!.after.moisture
  const gain = Math.abs(startMoisture - TARGET) - Math.abs(endMoisture - TARGET)
  const assisted = steps.some((step) => step.assisted)
  return {
    ...source,
    actions: steps.map((step) => step.action),
    startStep,
    startMoisture,
    endMoisture,
    water: sum(steps.map((step) => waterUsed(step.after))),
    assisted,
    demonstrated: gain > DEMONSTRATED_GAIN && !assisted,
  }
}
