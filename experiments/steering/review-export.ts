import type { Provenance } from './photo.ts'
import { commitmentTo, type MaskedPair, type Ratings, REVIEW_RUN, type Reveal } from './review.ts'

/** An event as a reader gives it, or as `antelog log --json` prints it. */
export interface ReviewEvent {
  readonly stream: string
  readonly data: unknown
}

export interface Review {
  readonly stream: string
  readonly photo: Provenance
  /** Which of the photograph's crops the pair shows. */
  readonly crop: number
  readonly pair: MaskedPair
  /** Null where the pair was skipped, or is still open. */
  readonly ratings: Ratings | null
  readonly reveal: Reveal | null
  /** Whether the reveal is the one that was committed to. Null until there is one. */
  readonly opensCommitment: boolean | null
}

/** The fields of `run.started`, `commit`, `receipt` and `output` that a review fills. */
interface ReviewData {
  readonly labels?: Pick<Review, 'photo' | 'crop'>
  readonly action?: MaskedPair
  readonly consequence?: Ratings | null
  readonly value?: Reveal
}

const REVIEW_STREAM = new RegExp(`^run/${REVIEW_RUN}(\\.\\d+)?$`)

export function isReviewStream(stream: string): boolean {
  return REVIEW_STREAM.test(stream)
}

/** Every pair among `events`, rated or not. Other streams' events are passed over. */
export function exportReviews(events: Iterable<ReviewEvent>): Review[] {
  const runs = new Map<string, ReviewData>()
  for (const { stream, data } of events) {
    if (isReviewStream(stream)) runs.set(stream, { ...runs.get(stream), ...(data as ReviewData) })
  }
  return [...runs].flatMap(([stream, data]) => {
    const { labels, action: pair, consequence: ratings = null, value: reveal = null } = data
    if (!labels?.photo || !pair) return []
    const opensCommitment = reveal && commitmentTo(reveal) === pair.commitment
    return [{ stream, ...labels, pair, ratings, reveal, opensCommitment }]
  })
}
