import { availableParallelism } from 'node:os'

export interface Progress {
  readonly task: string
  readonly done: number
  readonly total: number
}

/** For work that is long, and that threads can share. */
export interface WorkOptions {
  /** By default one for each core, up to 16. */
  readonly workers?: number
  readonly onProgress?: (progress: Progress) => void
}

export function defaultWorkers(): number {
  return Math.min(availableParallelism(), 16)
}
