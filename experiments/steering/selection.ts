// From a rectangle on a photograph to the crop in which a trial works.
import { clamp } from '../shared/maths.ts'
import { badInput } from '../shared/refusals.ts'
import type { Rectangle, Size } from './image.ts'

/** A crop's longer side, in pixels. A larger crop is scaled down to it. */
const CROP_SIDE = 128
/** A crop is this many times as long as its selection, where the photograph allows. */
const CONTEXT = 3
const SMALLEST_SELECTION = 8

export interface Crop extends Size {
  /** The part of the photograph, as it is displayed, that the crop shows. */
  readonly from: Rectangle
  /** In the crop's own pixels. */
  readonly selection: Rectangle
}

/** Reads "x,y,width,height", or a list of the four numbers. */
export function parseSelection(given: unknown): Rectangle {
  const numbers = /^\s*(-?\d+)[\s,]+(-?\d+)[\s,]+(\d+)[\s,]+(\d+)\s*$/
    .exec(String(given))
    ?.slice(1)
    .map(Number)
  if (!numbers) {
    throw badInput(
      `the selection ${JSON.stringify(given)} is not a rectangle. ` +
        'Give x,y,width,height in whole pixels from the top left, such as 40,30,60,50',
    )
  }
  const [x = 0, y = 0, width = 0, height = 0] = numbers
  return { x, y, width, height }
}

/** A square in the middle, a third of the shorter side long. */
export function middleOf({ width, height }: Size): Rectangle {
  const side = Math.max(SMALLEST_SELECTION, Math.floor(Math.min(width, height) / CONTEXT))
  return { x: Math.floor((width - side) / 2), y: Math.floor((height - side) / 2), width: side, height: side }
}

export function cropAround(selection: Rectangle, photo: Size): Crop {
  const { x, y, width, height } = selection
  const name = `the selection ${x},${y},${width},${height}`
  if (Math.min(photo.width, photo.height) < SMALLEST_SELECTION) {
    throw badInput(
      `the photograph is ${photo.width} × ${photo.height} pixels. Give one with sides of ${SMALLEST_SELECTION} or more`,
    )
  }
  const isInside =
    [x, y, width, height].every(Number.isFinite) &&
    x >= 0 &&
    y >= 0 &&
    x + width <= photo.width &&
    y + height <= photo.height
  if (!isInside) {
    throw badInput(
      `${name} reaches outside the photograph, which is ${photo.width} × ${photo.height} pixels as displayed. ` +
        'Give x,y,width,height of a rectangle inside it',
    )
  }

  const side = Math.max(CROP_SIDE, Math.ceil(CONTEXT * Math.max(width, height)))
  const [left, cropWidth] = spanAround(x + width / 2, side, photo.width)
  const [top, cropHeight] = spanAround(y + height / 2, side, photo.height)
  const scale = Math.min(1, CROP_SIDE / Math.max(cropWidth, cropHeight))
  if (Math.min(width, height) * scale < SMALLEST_SELECTION) {
    const least = Math.ceil(SMALLEST_SELECTION / scale)
    throw badInput(`${name} is too thin to steer. Make each of its sides at least ${least} pixels`)
  }
  const scaled = (length: number): number => Math.round(length * scale)
  return {
    from: { x: left, y: top, width: cropWidth, height: cropHeight },
    width: scaled(cropWidth),
    height: scaled(cropHeight),
    selection: { x: scaled(x - left), y: scaled(y - top), width: scaled(width), height: scaled(height) },
  }
}

function spanAround(middle: number, wanted: number, available: number): [start: number, length: number] {
  const length = Math.min(wanted, available)
  return [clamp(Math.round(middle - length / 2), 0, available - length), length]
}
