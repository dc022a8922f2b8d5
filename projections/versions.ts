// The versions of one study: `forage`, `forage.2` and so on.
import { encodeValue } from '../events/encode.ts'
import { shorten } from '../events/text.ts'
import type { Verdict } from '../events/types.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import { readStudy, type Study, studyIds } from './study.ts'

export interface Version {
  readonly id: string
  readonly quick: boolean
  /** What sets it apart from the version before it, such as `code` or `rate=0.2`. Quick plans are a line of their own. */
  readonly changes: readonly string[]
  /** As recorded. Nothing where the version was never concluded. */
  readonly verdicts: Readonly<Record<string, Verdict>> | undefined
}

const LONGEST_VALUE = 40

/** The ids of every version of the study `id`, in the order of freezing. */
export function versionIds(reader: LedgerReader, id: string): string[] {
  // A plan's name holds no dot.
  const nameOf = (version: string): string => version.split('.')[0]!
  return studyIds(reader).filter((other) => nameOf(other) === nameOf(id))
}

export function readVersion(reader: LedgerReader, id: string): Version {
  const study = readStudy(reader, id)
  const { quick } = study.plan
  const ids = versionIds(reader, id)
  const before = ids
    .slice(0, ids.indexOf(id))
    .findLast((other) => readStudy(reader, other).plan.quick === quick)
  const changes = before === undefined ? [] : changesOf(readStudy(reader, before), study)
  return { id, quick, changes, verdicts: study.conclusion?.verdicts }
}

function changesOf(before: Study, { plan, code }: Study): string[] {
  const params = changedKeys(before.plan.params, plan.params)
  return [
    ...(before.code.hash === code.hash ? [] : ['code']),
    ...changedKeys(before.plan, plan).filter((field) => field !== 'params'),
    ...params.map((name) => `${name}=${shorten(encodeValue(plan.params[name]), LONGEST_VALUE)}`),
  ]
}

function changedKeys(
  before: Readonly<Record<string, unknown>>,
  after: Readonly<Record<string, unknown>>,
): string[] {
  return Object.keys({ ...before, ...after }).filter(
    (key) => encodeValue(before[key]) !== encodeValue(after[key]),
  )
}
