// The photograph that ships with the study: three crops of NASA's image of the Earth, side by side.
import type { Rectangle } from './image.ts'

export const EARTH = {
  /** Of earth-crops.png. */
  sha256: '8558bf47f0011dd60fd9ca43bc747f3be71439971507253c4c1307cefc0ba2be',
  source: {
    credit: 'NASA, from Visible Earth (https://visibleearth.nasa.gov/)',
    image: 'earth.jpg in the Debian package xplanet-images 1.3.1-3, 2048 × 1024',
    sha256: 'd4dc80a6ef571939d0abe04a9bed3d3d1e6cd63e59514be1c5e43a6b069e6f1e',
    crops: [
      { name: 'the Nile and the Red Sea', x: 1152, y: 320, width: 128, height: 128 },
      { name: 'the Amazon basin', x: 600, y: 480, width: 128, height: 128 },
      { name: 'the Himalaya', x: 1440, y: 290, width: 128, height: 128 },
    ],
  },
} as const

/** The middle of each crop. */
export const EARTH_SELECTIONS: readonly Rectangle[] = [0, 128, 256].map((left) => ({
  x: left + 43,
  y: 43,
  width: 42,
  height: 42,
}))
