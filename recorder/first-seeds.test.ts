import { describe, expect, it } from 'vitest'
import { scheduleRuns } from '../domain/schedule.ts'
import { frozenPlanOf } from './plan-form.ts'

const planWith = (phases: object) =>
  frozenPlanOf({ name: 's', world: 'w', arms: ['a'], seeds: [7, 8, 9], phases })

describe('firstSeeds', () => {
  it('schedules only the first seeds of the namespace', () => {
    const runs = scheduleRuns(
      planWith({ few: { firstSeeds: 2 }, joint: { firstSeeds: 2, together: true } }),
      's',
    )
    expect(runs.map(({ seeds }) => seeds)).toEqual([['7'], ['8'], ['7', '8']])
  })

  it.each([0, 4])('refuses %i of 3', (firstSeeds) => {
    expect(() => planWith({ few: { firstSeeds } })).toThrow('phases.few.firstSeeds: expected from 1 to the 3')
  })

  it('refuses to match by a seed that the supplier lacks', () => {
    const inputs = { model: { phase: 'few', match: ['seed'] } }
    expect(() => planWith({ few: { firstSeeds: 2 }, all: { inputs } })).toThrow('to match by seed')
  })
})
