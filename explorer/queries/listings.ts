// What `antelog ls` lists, with what the page shows beside it.
import type { RunLabels } from '../../domain/schedule.ts'
import type { LedgerReader } from '../../ledger/reader.ts'
import { listRuns, type RunListing, type StudyListing } from '../../projections/listing.ts'
import { readPlan, readStudy } from '../../projections/study.ts'
import { PAGE_SIZES } from '../protocol.ts'
import { type Page, pageOf } from './paging.ts'

export interface StudyCard extends StudyListing {
  readonly title: string | undefined
  /** Their names, in plan order. */
  readonly claims: readonly string[]
}

export interface PlannedListing extends RunListing {
  readonly labels: RunLabels
}

export function cardOf(reader: LedgerReader, listed: StudyListing): StudyCard {
  const { title, claims } = readPlan(reader, listed.id)
  return { ...listed, title, claims: claims.map(({ name }) => name) }
}

export function listPlanned(reader: LedgerReader, id: string, page: string): Page<PlannedListing> {
  const study = readStudy(reader, id)
  const { items: runs, ...counts } = pageOf(study.runs, page, PAGE_SIZES.runs)
  const listed = listRuns(reader, { ...study, runs })
  return { ...counts, items: listed.map((run, at) => ({ ...run, labels: runs[at]!.labels })) }
}
