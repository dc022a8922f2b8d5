import { type Random, range, sin } from 'antelog'
import { CHANNELS, paint } from './image.ts'
import type { Scene } from './task.ts'

const SIDE = 64
/** Each channel is a base level plus one wave across and one down. Frequencies are in radians a pixel. */
const TEXTURE = { base: [70, 185], amplitude: 30, frequency: [0.05, 0.4] } as const
/** The selection's sides and its distance from the middle, in pixels. */
const SELECTION = { smallest: 18, largest: 26, jitter: 3 } as const

export function drawScene(random: Random): Scene {
  function drawWave(): number[] {
    const frequency = random.uniform(...TEXTURE.frequency)
    const phase = random.uniform(0, 2 * Math.PI)
    return range(SIDE).map((at) => TEXTURE.amplitude * sin(frequency * at + phase))
  }

  function drawSpan(): [start: number, length: number] {
    const length = SELECTION.smallest + random.int(SELECTION.largest - SELECTION.smallest + 1)
    const jitter = random.int(2 * SELECTION.jitter + 1) - SELECTION.jitter
    return [Math.floor((SIDE - length) / 2) + jitter, length]
  }

  const layers = range(CHANNELS).map(() => ({
    base: random.uniform(...TEXTURE.base),
    across: drawWave(),
    down: drawWave(),
  }))
  const original = paint({ width: SIDE, height: SIDE }, (x, y, channel) => {
    const { base, across, down } = layers[channel]!
    return base + across[x]! + down[y]!
  })
  const [[x, width], [y, height]] = [drawSpan(), drawSpan()]
  return { original, selection: { x, y, width, height } }
}
