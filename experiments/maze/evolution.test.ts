import { createRandom, range } from 'antelog'
import { describe, expect, it } from 'vitest'
import { FOUNDER_RECIPE, mutate, noveltyOf, rankDonors } from './evolution.ts'

const profile = (cost: number) => [1, cost, 1, 0.1, 1, 0.1]
const niche = (cost: number, ticks: number) => ({
  profile: profile(cost),
  palette: { teal: { kind: 'timed', ticks } },
})

describe('the curriculum', () => {
  it('mutates passages, wiring, paint, obstacle density and the room seed', () => {
    const children = range(20).map((seed) => mutate(FOUNDER_RECIPE, createRandom(seed)))
    const changed = Object.keys(FOUNDER_RECIPE).filter((gene) =>
      children.some((child) => child[gene] !== FOUNDER_RECIPE[gene]),
    )
    expect(changed.sort()).toEqual(['obstacleDensity', 'paint', 'passages', 'roomSeed', 'wiring'])
  })

  it('measures novelty to the nearest admitted profile', () => {
    expect(noveltyOf([1, 0.5, 1, 0.5, 1, 0.1], [niche(0.2, 6), niche(1, 6)])).toBeCloseTo(0.5)
    expect(noveltyOf(profile(0.2), [{}])).toBe(Math.sqrt(6))
  })

  it("ranks two donors at most, with palettes that differ from the resident's and each other's", () => {
    const [resident, twin, near, copy, far, farthest] = [6, 6, 7, 7, 8, 9].map((ticks, n) =>
      niche(n / 10, ticks),
    )
    expect(rankDonors(profile(0), resident, [farthest, far, copy, near, twin, resident])).toEqual([near, far])
  })
})
