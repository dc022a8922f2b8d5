import { createRandom, range } from 'antelog'
import { describe, expect, it } from 'vitest'
import { CHANGED, FAMILIAR, photograph } from './camera.ts'
import { packFrame, unpackFrame } from './frames.ts'
import { pixelWorld } from './pixel-world.ts'
import { REFERENCE_ACTIONS } from './probes.ts'

const readings = { moisture: 0.5, valve: 0.25, shade: 0, rain: 0.3, heat: 0.6 }
const isSame = (left, right) => Buffer.compare(left, right) === 0

describe('the camera', () => {
  it('shows every reading', () => {
    for (const name of Object.keys(readings))
      expect(isSame(photograph({ ...readings, [name]: 1 }, FAMILIAR), photograph(readings, FAMILIAR))).toBe(
        false,
      )
  })

  it('gives frames that pack without loss, at every offset', () => {
    const random = createRandom(0)
    for (const place of range(81)) {
      const offset = [(place % 9) - 4, Math.floor(place / 9) - 4] as const
      const shown = Object.fromEntries(Object.keys(readings).map((name) => [name, random.int(9) / 8]))
      const pixels = photograph(shown, { ...CHANGED, light: random.uniform(0.1, 2), offset })
      expect(pixels).toHaveLength(12_288)
      expect(isSame(unpackFrame(packFrame(pixels)), pixels)).toBe(true)
    }
  })

  it('changes the picture and never the physics', () => {
    const [familiar, changed] = ['familiar', 'changed'].map((condition) => {
      const metrics = []
      const world = pixelWorld({ seed: 4n, condition, metric: (values) => metrics.push(values) })
      const sights = REFERENCE_ACTIONS.map((action) => world.step!(action))
      world.close!()
      return { metrics, rewards: sights.map((sight) => sight.reward), frame: unpackFrame(sights[0].frame) }
    })
    expect(new Set(familiar.metrics[1].truth.moisture).size).toBeGreaterThan(100)
    expect([changed.metrics, changed.rewards]).toEqual([familiar.metrics, familiar.rewards])
    expect(isSame(changed.frame, familiar.frame)).toBe(false)
  })
})
