// Frames without loss in about 300 bytes, so that the log can hold every picture that a learner saw.
// A compression library would do as well, but its bytes may differ between versions, and a replay compares bytes.
import { IMAGE_SIZE } from './constants.ts'

const ROW_BYTES = IMAGE_SIZE * 3

export interface Frame {
  /** Each as 0xRRGGBB. */
  readonly colours: readonly number[]
  /** For each band of equal rows: its height, then a width and a colour's index for each run along it. */
  readonly bands: Uint8Array
}

/** For pictures of up to 256 colours. */
export function packFrame(pixels: Uint8Array): Frame {
  const bytes = Buffer.from(pixels.buffer, pixels.byteOffset, pixels.length)
  const rowAt = (start: number): Buffer => bytes.subarray(start, start + ROW_BYTES)
  const colours: number[] = []
  const bands: number[] = []
  let heightAt = 0
  for (let start = 0; start < bytes.length; start += ROW_BYTES) {
    if (start > 0 && rowAt(start).equals(rowAt(start - ROW_BYTES))) {
      bands[heightAt]!++
      continue
    }
    heightAt = bands.push(1) - 1
    let previous: number | undefined
    for (let at = start; at < start + ROW_BYTES; at += 3) {
      const colour = bytes.readUIntBE(at, 3)
      if (colour === previous) bands[bands.length - 2]!++
      else {
        if (!colours.includes(colour)) colours.push(colour)
        bands.push(1, colours.indexOf(colour))
      }
      previous = colour
    }
  }
  return { colours, bands: Uint8Array.from(bands) }
}

export function unpackFrame({ colours, bands }: Frame): Buffer {
  const pixels = Buffer.alloc(IMAGE_SIZE * ROW_BYTES)
  let [read, written] = [0, 0]
  while (read < bands.length) {
    const height = bands[read++]!
    const rowEnd = written + ROW_BYTES
    for (; written < rowEnd; read += 2) {
      const colour = colours[bands[read + 1]!]!
      for (let column = 0; column < bands[read]!; column++) written = pixels.writeUIntBE(colour, written, 3)
    }
    for (let row = 1; row < height; row++, written += ROW_BYTES)
      pixels.copyWithin(written, rowEnd - ROW_BYTES, rowEnd)
  }
  return pixels
}
