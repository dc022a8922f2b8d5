// The hidden side of the world: what the control really does. No strategy imports this file.

import { type Random, range } from 'antelog'
import { dot } from '../shared/maths.ts'
import { CHANNELS, type Image, type Point, paint, type Rectangle } from './image.ts'
import { footprint } from './task.ts'

export const CONDITIONS = ['aligned', 'small-offset', 'large-offset', 'wide', 'nonlinear'] as const
export type Condition = (typeof CONDITIONS)[number]

/** How far each of the two knobs is turned. */
export type Amounts = readonly [number, number]

/** Brightness and warmth, in levels of red, green and blue for an amount of 1. */
const KNOBS = [
  [40, 40, 40],
  [40, 5, -40],
] as const

/** Each is drawn uniformly. */
const RANGES = {
  gain: [0.8, 1.25],
  crosstalk: [-3, 3],
  widening: [1.05, 1.4],
  cubic: [1, 2],
} as const

const SLIGHT_OFFSET = { x: [0, 0.3], y: [0, 0.3] } as const

/** The ranges of the control's distance from the selection, in pixels to either side. */
const OFFSETS = {
  aligned: SLIGHT_OFFSET,
  'small-offset': { x: [1, 3], y: [0, 2] },
  'large-offset': { x: [8, 15], y: [3, 7] },
  wide: SLIGHT_OFFSET,
  nonlinear: SLIGHT_OFFSET,
} as const

/** A nonlinear knob turned by `a` acts as `a × (WEAK_START + cubic × a²)`. */
const WEAK_START = 0.4

export interface Control {
  /** Where it acts until it is moved. */
  readonly area: Rectangle
  readonly knobs: readonly (readonly number[])[]
  /** Absent where the response is linear. */
  readonly cubic?: number
}

export function drawControl(random: Random, condition: Condition, selection: Rectangle): Control {
  const draw = (name: string, [low, high]: readonly [number, number]): number =>
    random.stream(name).uniform(low, high)
  const drawOffset = (axis: 'x' | 'y'): number =>
    random.stream('side', axis).pick([-1, 1]) * draw(axis, OFFSETS[condition][axis])
  const widening = condition === 'wide' ? draw('widening', RANGES.widening) : 1
  const [width, height] = [selection.width * widening, selection.height * widening]
  return {
    area: {
      x: selection.x - (width - selection.width) / 2 + drawOffset('x'),
      y: selection.y - (height - selection.height) / 2 + drawOffset('y'),
      width,
      height,
    },
    knobs: KNOBS.map((levels, knob) => {
      const gain = draw(`gain ${knob}`, RANGES.gain)
      return levels.map(
        (level, channel) => gain * level + draw(`crosstalk ${knob} ${channel}`, RANGES.crosstalk),
      )
    }),
    cubic: condition === 'nonlinear' ? draw('cubic', RANGES.cubic) : undefined,
  }
}

export function applyControl(control: Control, position: Point, amounts: Amounts, image: Image): Image {
  const { area, knobs, cubic } = control
  const responses = amounts.map((amount) =>
    cubic ? amount * (WEAK_START + cubic * amount * amount) : amount,
  )
  const tint = range(CHANNELS).map((channel) => {
    const levels = knobs.map((knob) => knob[channel]!)
    return dot(responses, levels)
  })
  const moved = { ...area, x: area.x + position.x, y: area.y + position.y }
  return paint(
    image,
    (x, y, channel, index) => image.pixels[index]! + footprint(moved, x, y) * tint[channel]!,
  )
}
