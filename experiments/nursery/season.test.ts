import { createRandom, range } from 'antelog'
import { describe, expect, it } from 'vitest'
import { ACTIONS, type Action } from './actions.ts'
import { TYPICAL_CLIMATE } from './constants.ts'
import { guard } from './guard.ts'
import { advance } from './physics.ts'
import { REFERENCE_ACTIONS } from './probes.ts'
import { startSeason, stepsToRecover } from './season.ts'

function play(options = {}, actions: readonly Action[] = REFERENCE_ACTIONS) {
  const season = startSeason(createRandom(3), options)
  const readings = [season.read()]
  for (const action of actions) {
    season.step(action)
    readings.push(season.read())
  }
  return { season, readings }
}

describe('a season', () => {
  it('follows the documented equation', () => {
    const bed = { moisture: 0.5, valve: 0.25, shade: 0 }
    const after = (action: Action) => advance(bed, action, { rain: 0.5, heat: 0.5 }, TYPICAL_CLIMATE, 0.001)
    expect(ACTIONS.map(after)).toEqual([
      { moisture: 0.5385, valve: 0.25, shade: 0 },
      { moisture: 0.561, valve: 0.5, shade: 0 },
      { moisture: 0.516, valve: 0, shade: 0 },
      { moisture: 0.5685, valve: 0.25, shade: 1 },
      { moisture: 0.4885, valve: 0.25, shade: 0 },
    ])
  })

  it('changes its climate at step 96 and no sooner', () => {
    const steady = play({ climates: { before: TYPICAL_CLIMATE, after: TYPICAL_CLIMATE } })
    const changed = play({
      climates: { before: TYPICAL_CLIMATE, after: { ...TYPICAL_CLIMATE, evaporation: 1 } },
    })
    expect(changed.readings.slice(0, 97)).toEqual(steady.readings.slice(0, 97))
    expect(changed.readings[97].moisture).toBeLessThan(steady.readings[97].moisture)
  })

  it('gives the same weather whatever is done', () => {
    const weatherOf = ({ readings }) => readings.map(({ rain, heat }) => [rain, heat])
    expect(weatherOf(play({}, Array(192).fill('drain')))).toEqual(weatherOf(play()))
  })

  it('ends after 192 steps', () => {
    expect(() => play().season.step('hold')).toThrow('ended after 192 steps')
  })

  it('nudges only the first moisture', () => {
    const first = (condition?: string) => play({ condition }, []).readings[0]
    expect(first('wetter')).toEqual({ ...first(), moisture: expect.closeTo(first().moisture + 0.001, 9) })
    expect(first('drier')).toEqual({ ...first(), moisture: expect.closeTo(first().moisture - 0.001, 9) })
  })

  it('delays readings by two steps, and leaves the physics alone', () => {
    const [plain, delayed] = [play(), play({ condition: 'observation-delay' })]
    expect(delayed.readings.slice(2)).toEqual(plain.readings.slice(0, -2))
    expect(delayed.season.report()).toEqual(plain.season.report())
  })

  it('lags actions by two steps', () => {
    const late: Action[] = ['hold', 'hold', ...REFERENCE_ACTIONS.slice(0, -2)]
    expect(play({ condition: 'actuator-lag' }).readings).toEqual(play({}, late).readings)
  })
})

describe('recovery', () => {
  const viable = (count: number) => Array(count).fill(true)
  it('is 8 where moisture never left', () => expect(stepsToRecover(viable(96))).toBe(8))
  it('starts again after a lapse', () => expect(stepsToRecover([...viable(7), false, ...viable(8)])).toBe(16))
  it('is null where the streak never comes', () => {
    expect(stepsToRecover(range(96).map((step) => step % 8 !== 7))).toBeNull()
  })
})

describe('the guard', () => {
  const foreseeing = (hold: number) => ({
    foresee: (action: Action) => hold + ({ open: 0.02, drain: -0.05 }[action] ?? 0),
  })
  it('leaves an action that stays from 0.18 to 0.90', () => {
    expect([0.18, 0.3, 0.9].map((next) => guard(foreseeing(next), 'hold'))).toEqual(['hold', 'hold', 'hold'])
  })
  it('replaces one that does not', () => {
    expect([0.179, 0.901].map((next) => guard(foreseeing(next), 'hold'))).toEqual(['open', 'drain'])
  })
  it('leaves one that nothing betters', () => expect(guard({ foresee: () => 1 }, 'close')).toBe('close'))
})
