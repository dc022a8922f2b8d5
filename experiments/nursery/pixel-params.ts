// What `--param` can change in `nursery-pixels`.
import { checkWholeNumber, refusal } from '../shared/refusals.ts'
import { TRAINING_SEASONS } from './constants.ts'

export interface PixelParams {
  /** A command line, split at spaces, or a list of its words. Empty for the frozen file `learner`. */
  readonly learner: string | readonly string[]
  /** The budget allows the protocol's eight at most. */
  readonly trainingSeasons: number
}

export function checkPixelParams({ learner, trainingSeasons }: PixelParams): void {
  const parts = Array.isArray(learner) ? learner : [learner]
  if (parts.some((part) => typeof part !== 'string'))
    throw refusal('learner', 'a command line, or a list of its words as text', learner)
  checkWholeNumber('trainingSeasons', trainingSeasons, 0, TRAINING_SEASONS)
}
