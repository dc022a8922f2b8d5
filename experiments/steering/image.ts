import { clamp } from '../shared/maths.ts'

export const CHANNELS = 3

export interface Point {
  readonly x: number
  readonly y: number
}

export interface Size {
  readonly width: number
  readonly height: number
}

export interface Rectangle extends Point, Size {}

/** 8-bit RGB, row by row. */
export interface Image extends Size {
  readonly pixels: Uint8Array
}

/** A part of an image, with its place in it. */
export interface Patch extends Image, Point {}

export function clampLevel(level: number): number {
  return clamp(level, 0, 255)
}

/** A new image of 8-bit levels. `levelAt` also gets the index of the value in `pixels`. */
export function paint(
  { width, height }: Size,
  levelAt: (x: number, y: number, channel: number, index: number) => number,
): Image {
  const pixels = new Uint8Array(width * height * CHANNELS)
  let index = 0
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++)
      for (let channel = 0; channel < CHANNELS; channel++, index++)
        pixels[index] = Math.round(clampLevel(levelAt(x, y, channel, index)))
  return { width, height, pixels }
}

export function levelOf(image: Image, x: number, y: number, channel: number): number {
  return image.pixels[(y * image.width + x) * CHANNELS + channel]!
}

/** The smallest part of `after` that holds every pixel in which it differs from `before`. */
export function changedPatch(before: Image, after: Image): Patch {
  let [left, top, right, bottom] = [before.width, before.height, 0, 0]
  for (let index = 0; index < before.pixels.length; index++) {
    if (before.pixels[index] === after.pixels[index]) continue
    const pixel = Math.floor(index / CHANNELS)
    const x = pixel % before.width
    const y = (pixel - x) / before.width
    left = Math.min(left, x)
    top = Math.min(top, y)
    right = Math.max(right, x + 1)
    bottom = Math.max(bottom, y + 1)
  }
  const size = { width: Math.max(0, right - left), height: Math.max(0, bottom - top) }
  return { x: left, y: top, ...paint(size, (x, y, channel) => levelOf(after, left + x, top + y, channel)) }
}

export function withPatch(image: Image, patch: Patch): Image {
  const pixels = image.pixels.slice()
  const rowLength = patch.width * CHANNELS
  for (let row = 0; row < patch.height; row++) {
    const start = ((patch.y + row) * image.width + patch.x) * CHANNELS
    pixels.set(patch.pixels.subarray(row * rowLength, (row + 1) * rowLength), start)
  }
  return { ...image, pixels }
}
