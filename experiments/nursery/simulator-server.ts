// The simulator behind a pipe, for the Gymnasium environments: one line of JSON in, and one out.

import { createInterface } from 'node:readline'
import type { Readable, Writable } from 'node:stream'
import { oneOf, refusal } from '../shared/refusals.ts'
import { ACTIONS } from './actions.ts'
import { type Appearance, FAMILIAR, MAX_OFFSET, PALETTES, photograph } from './camera.ts'
import { PERTURBATIONS, type Season } from './season.ts'
import { seasonOfSeed } from './world.ts'

type Request = Readonly<Record<string, unknown>>

const SEED_LIMIT = 1n << 64n
const BRIGHTEST = 2

/** A request that cannot be met is answered with `{ error }`, and changes nothing. */
export async function serveSimulator(input: Readable, output: Writable): Promise<void> {
  const answer = createSimulator()
  for await (const line of createInterface({ input })) {
    let reply: object
    try {
      reply = answer({ ...JSON.parse(line) })
    } catch (error) {
      reply = { error: (error as Error).message }
    }
    output.write(`${JSON.stringify(reply)}\n`)
  }
}

export function createSimulator(): (request: Request) => object {
  let season: Season | undefined
  let appearance = FAMILIAR

  return (request) => {
    if (request.type === 'reset') {
      const started = seasonOfSeed(readSeed(request.seed), readPerturbation(request.perturbation))
      appearance = readAppearance(request)
      season = started
    }
    if (!season) throw new Error('no season has started: call reset first')
    const type = oneOf('type', ['reset', 'step', 'look', 'report'], request.type)
    if (type === 'report') return season.report()
    if (type === 'step') season.step(ACTIONS[oneOf('action', [...ACTIONS.keys()], request.action)]!)

    const readings = season.read()
    const observation = request.pixels
      ? photograph(readings, appearance).toBase64()
      : [readings.moisture, readings.valve, readings.shade, readings.rain, readings.heat]
    return { observation, reward: season.reward(), last: season.isOver() }
  }
}

function readSeed(seed: unknown): bigint {
  if (typeof seed === 'string' && /^\d{1,20}$/.test(seed) && BigInt(seed) < SEED_LIMIT) return BigInt(seed)
  throw refusal('seed', 'a whole number from 0 to 2^64 - 1, in quotes', seed)
}

function readPerturbation(perturbation: unknown): string | undefined {
  return perturbation == null ? undefined : oneOf('perturbation', PERTURBATIONS, perturbation)
}

function readAppearance(request: Request): Appearance {
  const { palette, light, offset } = { ...FAMILIAR, ...request } as Request
  if (typeof light !== 'number' || light <= 0 || light > BRIGHTEST)
    throw refusal('light', `a number above 0 and up to ${BRIGHTEST}`, light)
  const isShift = (shift: number): boolean => Number.isInteger(shift) && Math.abs(shift) <= MAX_OFFSET
  if (!Array.isArray(offset) || offset.length !== 2 || !offset.every(isShift))
    throw refusal('offset', `two whole numbers from -${MAX_OFFSET} to ${MAX_OFFSET}`, offset)
  const palettes = Object.keys(PALETTES) as Appearance['palette'][]
  return { palette: oneOf('palette', palettes, palette), light, offset: [offset[0], offset[1]] }
}
