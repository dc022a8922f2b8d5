import type { Exposure } from '../domain/exposure.ts'
import type { Hash } from '../events/hash.ts'
import type { Status } from '../events/types.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import type { CachedReader } from './cache/reader.ts'
import { readExposures } from './exposure.ts'
import { isFinished, readStudy, type Study, studyIds } from './study.ts'
import { readVersion, type Version } from './versions.ts'

export interface RunListing {
  readonly stream: string
  readonly state: 'not started' | 'unfinished' | Status
  readonly events: number
}

export interface StudyListing extends Version {
  readonly planned: number
  readonly finished: number
  readonly failed: number
  readonly outcome: Hash | undefined
  readonly exposure: Exposure['label']
}

export interface Listing {
  readonly origin: string
  readonly events: number
  readonly studies: readonly StudyListing[]
  /** The exploratory ones. */
  readonly runs: readonly RunListing[]
}

export function listLedger(reader: CachedReader): Listing {
  return reader.cache.remember('listing', reader.chain.cursor.position, () => listAfresh(reader))
}

function listAfresh(reader: LedgerReader): Listing {
  const { origin, cursor, streams } = reader.chain
  const studies = studyIds(reader).map((id) => readStudy(reader, id))
  const exposureOf = readExposures(reader)
  const exploratory = [...streams].filter(
    ([stream, { study }]) => stream.startsWith('run/') && study === undefined,
  )
  return {
    origin,
    events: cursor.position,
    studies: studies.map((study) => ({
      ...readVersion(reader, study.id),
      planned: study.runs.length,
      finished: study.runs.filter(({ stream }) => isFinished(reader, stream)).length,
      failed: study.runs.filter(({ stream }) => streams.get(stream)?.status === 'failed').length,
      outcome: study.conclusion?.outcome,
      exposure: exposureOf(study).label,
    })),
    runs: exploratory.map(([stream]) => listRun(reader, stream)),
  }
}

export function listRuns(reader: LedgerReader, { runs }: Study): RunListing[] {
  return runs.map(({ stream }) => listRun(reader, stream))
}

function listRun(reader: LedgerReader, stream: string): RunListing {
  const head = reader.chain.streams.get(stream)
  if (!head) return { stream, state: 'not started', events: 0 }
  return { stream, state: head.status ?? 'unfinished', events: head.length }
}
