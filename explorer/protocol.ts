// What the page and its two sources, the server and the report file, agree on. It holds nothing of Node.
import type { EvidenceReport } from '../ledger/statements.ts'
import type { Verification } from '../replayer/verify.ts'

/** How many of each thing one answer holds. */
export const PAGE_SIZES = { events: 500, runs: 600, charts: 24, candidates: 150, sources: 250 } as const

export const TOKEN_HEADER = 'x-antelog-token'
export const TOKEN_MISSING = 'the review needs the token. Open the whole URL that "antelog ui" printed'

/** What a real `verify` found, or why it could not run. */
export type Check = (Verification & EvidenceReport) | { readonly status: 'failed'; readonly cause: string }

export interface Status {
  readonly origin: string
  readonly events: number
  /** Absent until the first check has ended. It covers only the events that it counts. */
  readonly check: Check | undefined
  /** Only in a report. */
  readonly report?: ReportNote
}

export interface ReportNote {
  readonly checkpoint: string
  readonly version: string
  readonly mostBytes: number
  readonly studies: Share
  /** Runs with their summaries and charts, and those of them with all their events. */
  readonly runs: Share
  readonly wholeRuns: number
  /** Lists of the events behind a figure. */
  readonly sources: Share
}

export interface Share {
  readonly held: number
  readonly total: number
}

/** A report's answers lie in packs, so that the page unpacks only those that it shows. */
export interface ReportFile {
  readonly status: string
  /** The gzipped JSON of each pack's keys, and of each pack, in base64. */
  readonly index: string
  readonly packs: readonly string[]
}

/** A question's path under `/api/`, which is also its key in a report. */
export function keyOf(name: string, args: readonly (string | number)[]): string {
  return `${name}?${new URLSearchParams(args.map((arg): [string, string] => ['a', String(arg)]))}`
}

export function countPages(total: number, size: number): number {
  return Math.max(1, Math.ceil(total / size))
}

/** A page or a rev from a URL. Anything else counts as absent. */
export function parseIndex(text = ''): number | undefined {
  return /^\d{1,15}$/.test(text) ? Number(text) : undefined
}
