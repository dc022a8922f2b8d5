import { AntelogError } from '../events/errors.ts'
import { type LedgerOption, openStore } from '../ledger/stores/open.ts'
import { withWriter } from '../ledger/writer.ts'
import type { Results } from '../projections/results.ts'
import { freezeStudy } from './freeze.ts'
import { type PlanOptions, prepareStudy } from './prepare.ts'
import { type RecordOptions, recordStudy } from './record-study.ts'

export type StudyOptions = PlanOptions & LedgerOption

export interface Frozen {
  readonly id: string
  /** False where this code and plan were frozen already. */
  readonly isNew: boolean
  /** Whether any of its runs has started. A checkpoint shows that the plan came first only where none has. */
  readonly hasStarted: boolean
  readonly checkpoint: string
}

/** Freezes a study's file or a built-in study, and runs nothing. */
export async function freeze(nameOrFile: string, options: StudyOptions = {}): Promise<Frozen> {
  const frozen = await prepareStudy(nameOrFile, options)
  return withWriter(openStore(options.ledger), (writer) => {
    const { id, isNew } = freezeStudy(writer, frozen)
    const checkpoint = writer.checkpoint()
    return {
      id,
      isNew,
      hasStarted: [...writer.chain.streams.values()].some(({ study }) => study === id),
      checkpoint,
    }
  })
}

/** Freezes a study if needed, records or resumes its runs, and concludes it. */
export async function runStudy(
  nameOrFile: string,
  options: StudyOptions & RecordOptions = {},
): Promise<Results> {
  const frozen = await prepareStudy(nameOrFile, options)
  if (options.refereeUrl !== undefined && frozen.plan.referee === undefined) {
    const advice = 'Give its key too, with --referee, or name the frozen study by its id'
    throw new AntelogError('bad-input', `this plan names no referee. ${advice}`)
  }
  return withWriter(openStore(options.ledger), (writer) =>
    recordStudy(writer, freezeStudy(writer, frozen).id, options),
  )
}
