import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { openLedger } from 'antelog'
import { beforeAll, expect, test } from 'vitest'
import { antelog } from '../../testing/command.ts'
import { rawEvents, rawLines } from '../../testing/events.ts'
import { scratch } from '../../testing/scratch.ts'
import { importPhoto, startPair } from './review.ts'
import { exportReviews } from './review-export.ts'
import { transcribeTrial } from './transcript.ts'

const RATINGS = { intendedChange: 'equal', outsidePreservation: 'cannot-judge' } as const
const OPTIONS = { strategies: ['coarse', 'fixed'], condition: 'large-offset' } as const
let photo

beforeAll(async () => {
  const bytes = readFileSync(join(import.meta.dirname, 'earth-crops.png'))
  photo = await importPhoto(bytes, { x: 180, y: 50, width: 24, height: 24 })
})

async function open() {
  const path = join(scratch(), '.antelog')
  return { path, ledger: await openLedger(path) }
}

test('the order is committed and sealed, then rated, and only then revealed', async () => {
  const { path, ledger } = await open()
  const pair = await startPair(ledger, photo, OPTIONS)
  await expect(pair.reveal()).rejects.toMatchObject({ code: 'refused' })
  await pair.rate(RATINGS)
  const beforeReveal = [...rawLines(path)].join()
  expect(beforeReveal).toContain(pair.masked.commitment)
  expect(beforeReveal).toContain('cannot-judge')
  expect(beforeReveal).not.toMatch(/coarse|fixed|large-offset|targetError/)

  const reveal = await pair.reveal()
  expect(beforeReveal).not.toContain(reveal.salt)
  expect(await pair.reveal()).toBe(reveal)
  await ledger.close()
  const types = [...rawEvents(path)].map(({ type }) => type).filter((type) => type !== 'clock')
  expect(types.join(' ')).toMatch(/run.started seal commit seal receipt seal output run.finished seal$/)
  expect((await antelog(['verify', '--ledger', path])).status).toBe(0)

  for (const side of ['A', 'B']) {
    const again = await transcribeTrial(photo.scenes[0], reveal[side].strategy, reveal.condition, reveal.seed)
    expect(again).toEqual({ image: pair.masked[side], transcript: reveal[side] })
  }
  expect(pair.masked.A.pixels).not.toEqual(pair.masked.B.pixels)
})

test('either strategy can be A', async () => {
  const { ledger } = await open()
  const first = new Set()
  for (let pairs = 0; pairs < 40 && first.size < 2; pairs++) {
    const pair = await startPair(ledger, photo, OPTIONS)
    await pair.skip()
    first.add((await pair.reveal()).A.strategy)
  }
  await ledger.close()
  expect(first).toEqual(new Set(OPTIONS.strategies))
})

test('a rating needs both answers, and cannot be changed', async () => {
  const { ledger } = await open()
  const pair = await startPair(ledger, photo, OPTIONS)
  await expect(pair.rate({ intendedChange: 'A' })).rejects.toThrow('outsidePreservation: expected one of')
  await pair.rate(RATINGS)
  await expect(pair.rate({ ...RATINGS, intendedChange: 'B' })).rejects.toMatchObject({ code: 'conflict' })
  await expect(startPair(ledger, photo, { condition: 'easy' })).rejects.toMatchObject({
    code: 'bad-input',
  })
  await expect(importPhoto(new Uint8Array(9))).rejects.toMatchObject({ code: 'bad-input' })
  await ledger.close()
})

test('the export holds rated, skipped and open pairs, and notices a swapped order', async () => {
  const { path, ledger } = await open()
  const rated = await startPair(ledger, photo, OPTIONS)
  const skipped = await startPair(ledger, photo, OPTIONS)
  const left = await startPair(ledger, photo)
  await rated.rate(RATINGS)
  await skipped.skip()
  await Promise.all([rated.reveal(), skipped.reveal()])
  await (await ledger.startRun('steering-review-notes')).finish()
  await ledger.close()

  const events = [...rawEvents(path)]
  expect(exportReviews(events)).toMatchObject([
    {
      stream: rated.stream,
      ratings: RATINGS,
      opensCommitment: true,
      photo: { sha256: photo.provenance.sha256 },
    },
    { stream: skipped.stream, ratings: null, opensCommitment: true },
    {
      stream: left.stream,
      ratings: null,
      reveal: null,
      opensCommitment: null,
      pair: { commitment: left.masked.commitment },
    },
  ])

  const { value } = events.find(({ type, stream }) => type === 'output' && stream === rated.stream)!.data
  Object.assign(value, { A: value.B, B: value.A })
  expect(exportReviews(events)[0].opensCommitment).toBe(false)
})
