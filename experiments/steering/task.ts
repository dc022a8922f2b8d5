// What is asked, and how it is scored. It is declared before any edit, and both sides know it.
import { clampToUnit } from '../shared/maths.ts'
import { GUARD, WANTED_TINT } from './constants.ts'
import { CHANNELS, type Image, paint, type Rectangle } from './image.ts'

export interface Scene {
  readonly original: Image
  /** The ellipse inside this rectangle is to change. Every other pixel is to be preserved. */
  readonly selection: Rectangle
}

export interface Task extends Scene {
  /** For each pixel, 1 inside the ellipse and 0 outside. */
  readonly mask: Uint8Array
  readonly target: Image
}

export interface Errors {
  readonly targetError: number
  readonly outsideError: number
}

/** Sums of squared differences from the target: of an image, and of the original, which is the wanted change. */
export interface Squares {
  readonly inside: number
  readonly outside: number
  readonly wanted: number
}

/** 1 in the middle of the ellipse inside `area`, falling to 0 at its rim. */
export function footprint(area: Rectangle, x: number, y: number): number {
  const across = (2 * (x + 0.5 - area.x)) / area.width - 1
  const down = (2 * (y + 0.5 - area.y)) / area.height - 1
  const squaredRadius = across * across + down * down
  return clampToUnit(2 * (1 - squaredRadius))
}

export function declareTask({ original, selection }: Scene): Task {
  const { width, height, pixels } = original
  const mask = new Uint8Array(width * height)
  const target = paint(original, (x, y, channel, index) => {
    const weight = footprint(selection, x, y)
    mask[y * width + x] = weight > 0 ? 1 : 0
    return pixels[index]! + weight * WANTED_TINT[channel]!
  })
  return { original, selection, mask, target }
}

/** Over every `stride`-th pixel of each axis. */
export function sumSquares({ original, target, mask }: Task, image: Image, stride = 1): Squares {
  let [inside, outside, wanted] = [0, 0, 0]
  for (let y = 0; y < image.height; y += stride)
    for (let x = 0; x < image.width; x += stride) {
      const pixel = y * image.width + x
      for (let index = pixel * CHANNELS; index < (pixel + 1) * CHANNELS; index++) {
        const miss = image.pixels[index]! - target.pixels[index]!
        const change = original.pixels[index]! - target.pixels[index]!
        if (mask[pixel]) inside += miss * miss
        else outside += miss * miss
        wanted += change * change
      }
    }
  return { inside, outside, wanted }
}

/** A coarse stride can miss all of the wanted change, so the divisor is at least one squared level. */
export function errorsOf({ inside, outside, wanted }: Squares): Errors {
  const relative = (squares: number): number => Math.sqrt(Math.max(0, squares) / Math.max(1, wanted))
  return { targetError: relative(inside), outsideError: relative(outside) }
}

export function measure(task: Task, image: Image): Errors {
  return errorsOf(sumSquares(task, image))
}

export function meetsGuard({ targetError, outsideError }: Errors): boolean {
  return targetError <= GUARD.targetError && outsideError <= GUARD.outsideError
}
