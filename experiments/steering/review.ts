// The masked A/B review. Each pair is one exploratory run: a commitment, then the ratings, then the reveal.

import { hash, randomBytes, randomInt } from 'node:crypto'
import { AntelogError, createRandom, type Ledger } from 'antelog'
import { oneOf, refusal } from '../shared/refusals.ts'
import { STRATEGIES, type Strategy } from './alignment.ts'
import { CONDITIONS, type Condition } from './control.ts'
import type { Image, Rectangle } from './image.ts'
import { type Photo, readPhoto } from './photo.ts'
import { type Transcript, transcribeTrial } from './transcript.ts'

export const REVIEW_RUN = 'steering-review'
const CHOICES = ['A', 'B', 'equal', 'cannot-judge'] as const
const QUESTIONS = ['intendedChange', 'outsidePreservation'] as const
const SALT_BYTES = 32

/** Which side made the wanted change better, and which kept the outside better. */
export type Ratings = Readonly<Record<(typeof QUESTIONS)[number], (typeof CHOICES)[number]>>

/** All that a rater may see. It is also the action of the pair's commit. */
export interface MaskedPair {
  /** `commitmentTo` the reveal. */
  readonly commitment: string
  readonly original: Image
  readonly selection: Rectangle
  readonly A: Image
  readonly B: Image
}

export interface Reveal {
  readonly salt: string
  readonly condition: Condition
  /** Of the control. */
  readonly seed: number
  readonly A: Transcript
  readonly B: Transcript
}

export interface Pair {
  readonly stream: string
  readonly masked: MaskedPair
  /** Records both ratings, once, and resolves when they are sealed. */
  rate(ratings: Ratings): Promise<void>
  /** Records that the pair goes unrated, so that it can still be revealed. */
  skip(): Promise<void>
  /** Refused until the pair is rated or skipped. It finishes the run. */
  reveal(): Promise<Reveal>
}

export interface PairOptions {
  /** By default, two at random. Their order is always random. */
  readonly strategies?: readonly [Strategy, Strategy]
  /** By default, one at random. */
  readonly condition?: Condition
}

/** Crops a PNG or JPEG around `selection`, or around its middle. It records nothing. */
export async function importPhoto(bytes: Uint8Array, selection?: Rectangle): Promise<Photo> {
  return readPhoto((await import('sharp')).default, bytes, selection)
}

/** The SHA-256 of `salt,strategy of A,strategy of B,condition,seed`. The seed and the condition fix all the rest. */
export function commitmentTo({ salt, A, B, condition, seed }: Reveal): string {
  return hash('sha256', [salt, A.strategy, B.strategy, condition, seed].join(','))
}

/** Resolves once the commitment is sealed. Until the reveal, the order and the numbers are only in memory. */
export async function startPair(ledger: Ledger, photo: Photo, options: PairOptions = {}): Promise<Pair> {
  const crop = randomInt(photo.scenes.length)
  const { masked, reveal } = await drawPair(photo, crop, options)
  const run = await ledger.startRun(REVIEW_RUN, { labels: { photo: photo.provenance, crop } })

  // The rater answers the commit, so the ratings are its receipt. `null` leaves the pair unrated.
  const given = Promise.withResolvers<Ratings | null>()
  const receipted = run.act(masked, () => given.promise)
  await Promise.race([run.flush(), receipted])

  let isAnswered = false
  let revealed: Promise<void> | undefined

  async function answer(ratings: Ratings | null): Promise<void> {
    if (isAnswered)
      throw new AntelogError('conflict', `${run.stream} is rated or skipped already. Start another pair`)
    isAnswered = true
    given.resolve(ratings)
    await receipted
    await run.flush()
  }

  async function recordReveal(): Promise<void> {
    await receipted
    run.output('reveal', reveal)
    await run.finish()
  }

  return {
    stream: run.stream,
    masked,
    rate: async (ratings) => answer(checkRatings(ratings)),
    skip: () => answer(null),
    async reveal() {
      if (!isAnswered)
        throw new AntelogError('refused', `${run.stream} is not rated yet. Rate it or skip it first`)
      revealed ??= recordReveal()
      await revealed
      return reveal
    },
  }
}

async function drawPair(
  photo: Photo,
  crop: number,
  options: PairOptions,
): Promise<{ masked: MaskedPair; reveal: Reveal }> {
  const salt = randomBytes(SALT_BYTES).toString('hex')
  const random = createRandom(`0x${salt}`, 'pair')
  const known = Object.keys(STRATEGIES) as Strategy[]
  const [first, second] = random
    .shuffle(options.strategies ?? known)
    .map((name) => oneOf('strategies', known, name))
  if (!first || !second) throw refusal('strategies', 'two of them', options.strategies)
  const condition = oneOf('condition', CONDITIONS, options.condition ?? random.pick(CONDITIONS))
  const seed = random.int(Number.MAX_SAFE_INTEGER)

  const scene = photo.scenes[crop]!
  const a = await transcribeTrial(scene, first, condition, seed)
  const b = await transcribeTrial(scene, second, condition, seed)
  const reveal = { salt, condition, seed, A: a.transcript, B: b.transcript }
  return { reveal, masked: { commitment: commitmentTo(reveal), ...scene, A: a.image, B: b.image } }
}

function checkRatings(ratings: Ratings | undefined): Ratings {
  return Object.fromEntries(
    QUESTIONS.map((question) => [question, oneOf(question, CHOICES, ratings?.[question])]),
  ) as Ratings
}
