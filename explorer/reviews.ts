// The photo review's pairs that this server holds. It is the only part of the explorer that writes.
import { AntelogError } from '../events/errors.ts'
import type { Rectangle } from '../experiments/steering/image.ts'
import { importPhoto, type Pair, type Ratings, startPair } from '../experiments/steering/review.ts'
import { exportReviews, isReviewStream, type Review } from '../experiments/steering/review-export.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import { type Ledger, openLedger } from '../recorder/ledger.ts'

export interface ReviewView extends Review {
  /** A `lost` pair's order was only in the memory of a process that is not this one. */
  readonly state: 'open' | 'revealed' | 'lost'
}

export type ReviewListing = Pick<ReviewView, 'stream' | 'state' | 'ratings'>

export class Reviews {
  private ledger: Promise<Ledger> | undefined
  private readonly open = new Map<string, Pair>()

  constructor(private readonly reader: LedgerReader) {}

  /** The newest first. */
  list(): ReviewListing[] {
    return this.all()
      .map(({ stream, state, ratings }) => ({ stream, state, ratings }))
      .reverse()
  }

  /** From the ledger alone, so it holds no identity and no number until the reveal is recorded there. */
  view(stream: string): ReviewView {
    const review = this.read(stream)
    if (review) return review
    throw new AntelogError('not-found', `${JSON.stringify(stream)} is not a pair of the photo review`)
  }

  all(): ReviewView[] {
    return [...this.reader.chain.streams.keys()].flatMap((stream) => this.read(stream) ?? [])
  }

  /** Returns the new pair's stream. */
  async start(bytes: Uint8Array, selection: Rectangle | undefined): Promise<string> {
    const photo = await importPhoto(bytes, selection)
    this.ledger ??= openLedger(this.reader.store.location).catch((error) => {
      this.ledger = undefined
      throw error
    })
    const pair = await startPair(await this.ledger, photo)
    this.open.set(pair.stream, pair)
    return pair.stream
  }

  /** Records the ratings, or with null that there are none, and then the reveal. */
  async finish(stream: string, ratings: Ratings | null): Promise<void> {
    const pair = this.open.get(stream)
    if (!pair) throw new AntelogError('conflict', `${stream} is not open in this server. Start another pair`)
    await (ratings === null ? pair.skip() : pair.rate(ratings))
    await pair.reveal()
    this.open.delete(stream)
  }

  /** A pair that is still open is skipped and revealed, since nobody could reveal it later. */
  async close(): Promise<void> {
    await Promise.allSettled([...this.open.keys()].map((stream) => this.finish(stream, null)))
    await (await this.ledger)?.close()
  }

  private read(stream: string): ReviewView | undefined {
    const [review] = isReviewStream(stream) ? exportReviews(this.reader.events(stream)) : []
    return (
      review && { ...review, state: review.reveal ? 'revealed' : this.open.has(stream) ? 'open' : 'lost' }
    )
  }
}
