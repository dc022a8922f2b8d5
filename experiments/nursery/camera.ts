// A software camera on the instrument panel. It takes readings and gives pixels, so it cannot touch the physics.
import type { Bed, Weather } from './actions.ts'
import { IMAGE_SIZE, VIABLE } from './constants.ts'

type Colour = readonly [red: number, green: number, blue: number]
type Part = 'wall' | 'dial' | 'mark' | keyof (Bed & Weather)

export const PALETTES = {
  day: {
    wall: [36, 48, 44],
    dial: [14, 18, 20],
    mark: [228, 232, 220],
    moisture: [64, 168, 232],
    valve: [72, 208, 152],
    shade: [168, 128, 220],
    rain: [148, 172, 204],
    heat: [240, 140, 56],
  },
  dusk: {
    wall: [72, 44, 60],
    dial: [28, 16, 30],
    mark: [244, 212, 168],
    moisture: [120, 204, 176],
    valve: [216, 196, 88],
    shade: [104, 144, 232],
    rain: [196, 156, 188],
    heat: [228, 88, 104],
  },
} satisfies Record<string, Record<Part, Colour>>

export interface Appearance {
  readonly palette: keyof typeof PALETTES
  /** Multiplies every colour. */
  readonly light: number
  /** Whole pixels to the right and down, each at most `MAX_OFFSET` either way. */
  readonly offset: readonly [x: number, y: number]
}

export const FAMILIAR: Appearance = { palette: 'day', light: 1, offset: [0, 0] }
export const CHANGED: Appearance = { palette: 'dusk', light: 0.8, offset: [2, -1] }

/** The panel's margin, so no offset moves a gauge out of view. */
export const MAX_OFFSET = 4
const GAUGE_TOP = 8
const GAUGE_HEIGHT = 48
const GAUGES = {
  moisture: { left: 6, width: 16 },
  valve: { left: 28, width: 6 },
  shade: { left: 36, width: 6 },
  rain: { left: 44, width: 6 },
  heat: { left: 52, width: 6 },
}
const MARK_LENGTH = 2

/** 64 × 64 × 3 bytes, row by row: a bar for each reading, and two marks at the ends of the viable range. */
export function photograph(readings: Bed & Weather, { palette, light, offset }: Appearance): Uint8Array {
  const pixels = new Uint8ClampedArray(IMAGE_SIZE * IMAGE_SIZE * 3)
  function paint(part: Part, left: number, top: number, width: number, height: number): void {
    const colour = PALETTES[palette][part].map((channel) => channel * light)
    const start = (top * IMAGE_SIZE + left) * 3
    for (let column = 0; column < width && height > 0; column++) pixels.set(colour, start + column * 3)
    for (let row = 1; row < height; row++)
      pixels.copyWithin(start + row * IMAGE_SIZE * 3, start, start + width * 3)
  }
  const [x, y] = offset
  const bottom = y + GAUGE_TOP + GAUGE_HEIGHT
  const rowOf = (value: number): number => bottom - Math.round(value * GAUGE_HEIGHT)

  paint('wall', 0, 0, IMAGE_SIZE, IMAGE_SIZE)
  for (const name of Object.keys(GAUGES) as (keyof typeof GAUGES)[]) {
    const { left, width } = GAUGES[name]
    const level = rowOf(readings[name])
    paint('dial', x + left, rowOf(1), width, GAUGE_HEIGHT)
    paint(name, x + left, level, width, bottom - level)
  }
  for (const bound of [VIABLE.low, VIABLE.high])
    paint('mark', x + GAUGES.moisture.left + GAUGES.moisture.width, rowOf(bound), MARK_LENGTH, 1)
  return new Uint8Array(pixels.buffer)
}
