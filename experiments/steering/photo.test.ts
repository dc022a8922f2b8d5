import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { crc32 } from 'node:zlib'
import sharp from 'sharp'
import { describe, expect, test } from 'vitest'
import { antelog } from '../../testing/command.ts'
import { rawEvents } from '../../testing/events.ts'
import { scratch } from '../../testing/scratch.ts'
import { levelOf, paint } from './image.ts'
import { readPhoto } from './photo.ts'

const SELECTION = { x: 150, y: 10, width: 30, height: 20 }
const gradient = paint({ width: 200, height: 140 }, (x, y, channel) => [x, y, 90][channel])
const picture = () => sharp(gradient.pixels, { raw: { width: 200, height: 140, channels: 3 } })
const flat = (background, side = 60) =>
  sharp({ create: { width: side, height: side, channels: 4, background } })

async function cropOf(file, selection?) {
  return (await readPhoto(sharp, await file.toBuffer(), selection)).scenes[0].original
}

function largestDifference(first, second) {
  expect(first.pixels.length).toBe(second.pixels.length)
  return first.pixels.reduce((most, level, at) => Math.max(most, Math.abs(level - second.pixels[at])), 0)
}

describe('photographs as people save them', () => {
  const expected = paint({ width: 128, height: 128 }, (x, y, channel) =>
    levelOf(gradient, x + 72, y, channel),
  )

  test.each([
    ['a PNG', () => picture().png(), 0],
    ['an interlaced PNG', () => picture().png({ progressive: true }), 0],
    ['an opaque alpha channel', () => picture().ensureAlpha().png(), 0],
    ['16 bits', () => picture().toColourspace('rgb16').png(), 1],
    ['a JPEG', () => picture().jpeg({ quality: 98 }), 4],
    ['a progressive JPEG', () => picture().jpeg({ quality: 98, progressive: true }), 4],
    ['a Display P3 profile', () => picture().withIccProfile('p3').png(), 6],
  ])('%s gives the crop', async (_, file, tolerance) => {
    expect(largestDifference(await cropOf(file(), SELECTION), expected)).toBeLessThanOrEqual(tolerance)
  })

  test.each([
    [3, 180],
    [6, 270],
    [8, 90],
  ])('a selection is read as displayed, with orientation %i', async (orientation, storedAngle) => {
    const stored = await picture().rotate(storedAngle).png().toBuffer()
    const file = sharp(stored).withMetadata({ orientation }).jpeg({ quality: 98 })
    expect(largestDifference(await cropOf(file, SELECTION), expected)).toBeLessThanOrEqual(4)
  })

  test.each([
    ['grey', () => flat('#505050').removeAlpha().toColourspace('b-w').png(), 80],
    ['16-bit grey with alpha', () => flat('#505050').toColourspace('grey16').png(), 80],
    ['a grey JPEG', () => flat('#505050').toColourspace('b-w').jpeg(), 80],
    ['a palette', () => flat('#505050').png({ palette: true }), 80],
    ['transparency', () => flat('#00000000').png(), 255],
  ])('%s becomes RGB', async (_, file, level) => {
    const grey = paint({ width: 60, height: 60 }, () => level)
    expect(largestDifference(await cropOf(file()), grey)).toBeLessThanOrEqual(1)
  })
})

describe('bad photographs', () => {
  /** A small file whose header claims 40,000 × 40,000 pixels. */
  async function huge() {
    const bytes = await picture().png().toBuffer()
    bytes.writeUInt32BE(40_000, 16)
    bytes.writeUInt32BE(40_000, 20)
    bytes.writeUInt32BE(crc32(bytes.subarray(12, 29)), 29)
    return bytes
  }
  const half = (bytes) => bytes.subarray(0, bytes.length / 2)

  test.each([
    ['text', async () => Buffer.from('not a picture'), 'cannot be read as an image'],
    ['an empty file', async () => Buffer.alloc(0), 'cannot be read as an image'],
    ['half a JPEG', () => picture().jpeg().toBuffer().then(half), 'cannot be read as an image'],
    ['half a PNG', () => picture().png().toBuffer().then(half), 'cannot be read as an image'],
    ['a WebP', () => picture().webp().toBuffer(), 'format is WEBP'],
    ['a huge image', huge, '40000 × 40000 pixels, past the limit'],
    ['a tiny image', () => flat('red', 4).png().toBuffer(), '4 × 4 pixels'],
    ['nothing to warm', () => flat('yellow').png().toBuffer(), 'pure yellow'],
  ])('%s is refused', async (_, bytes, message) => {
    const refusal = { code: 'bad-input', message: expect.stringContaining(message) }
    await expect(readPhoto(sharp, await bytes())).rejects.toMatchObject(refusal)
  })
})

describe('the command', () => {
  async function run(bytes, selection) {
    const cwd = scratch({ 'my photo.JPG': bytes })
    const ledger = join(cwd, '.antelog')
    const flags = [
      '--quick',
      '--ledger',
      ledger,
      '--file',
      'photo=my photo.JPG',
      '--param',
      `selection=${selection}`,
    ]
    const { status, stderr } = await antelog(['run', 'steering-photo', ...flags], { cwd })
    return { ledger, status, stderr }
  }

  test("freezes the crop of a user's photograph, and none of its metadata", async () => {
    const bytes = await picture()
      .withExif({ IFD0: { Artist: 'private-name' } })
      .jpeg()
      .toBuffer()
    expect(bytes.includes('private-name')).toBe(true)
    const { ledger, status } = await run(bytes, '180,0,20,12')
    expect(status).toBe(0)
    const events = [...rawEvents(ledger)]
    const { photo } = events.find(({ type }) => type === 'study.frozen')!.data.plan.params
    expect(photo).toMatchObject({
      format: 'jpeg',
      crops: [{ from: { x: 72, y: 0 }, selection: { x: 108, y: 0 } }],
    })
    expect(photo.source).toBeUndefined()
    expect(
      events.filter(({ type, data }) => type === 'run.finished' && data.status === 'completed'),
    ).toHaveLength(10)
    const files = readdirSync(ledger, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    )
    expect(
      files.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes('private-name')),
    ).toEqual([])
  })

  test.each([
    ['a file that is no image', async () => 'text', '1,1,20,20', 'cannot be read as an image'],
    [
      'a selection outside',
      () => picture().jpeg().toBuffer(),
      '190,0,20,20',
      'outside the photograph, which is 200 × 140',
    ],
  ])('refuses %s before it makes a ledger', async (_, bytes, selection, message) => {
    const { ledger, status, stderr } = await run(await bytes(), selection)
    expect(stderr).toContain(message)
    expect([status, existsSync(ledger)]).toEqual([2, false])
  })
})
