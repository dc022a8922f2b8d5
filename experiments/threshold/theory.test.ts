import { range } from 'antelog'
import { describe, expect, it } from 'vitest'
import { CEILINGS } from './claims.ts'
import { OPEN_LOOP_SCHEDULE, PROBE_COST, SYMBOL_COUNT } from './constants.ts'
import { answerProbe, EVERY_THRESHOLD, narrow, sizeOf, THRESHOLDS } from './task.ts'

const ACTIONS = THRESHOLDS.flatMap((value) => [{ probe: value }, { halt: value }])

describe('the ceilings, by enumeration', () => {
  it('four fixed probes solve 5 worlds at most, as the frozen schedule does', () => {
    const cells = (schedule) =>
      new Set(
        THRESHOLDS.map((threshold) =>
          schedule.reduce((code, probe) => 2 * code + answerProbe(threshold, probe), 0),
        ),
      ).size
    const schedules = range(16 ** 4).map((code) => [0, 4, 8, 12].map((shift) => (code >> shift) & 15))
    const most = schedules.reduce((best, schedule) => Math.max(best, cells(schedule)), 0)
    expect([most, cells(OPEN_LOOP_SCHEDULE), CEILINGS.openLoop]).toEqual([5, 5, 5])
  })

  /** A policy with no memory: an action for no observation, for z = 0 and for z = 1. */
  function solvedBy(first, byBit) {
    return THRESHOLDS.filter((threshold) => {
      let action = first
      for (let probes = 0; probes < 5 && 'probe' in action; probes++)
        action = byBit[answerProbe(threshold, action.probe)]
      return action.halt === threshold
    }).length
  }

  it('an answer with no probe solves 1', () => {
    const most = Math.max(...THRESHOLDS.map((halt) => solvedBy({ halt }, [])))
    expect([most, CEILINGS.sourceMotor]).toEqual([1, 1])
  })

  it('a clamped packet solves 2 at most, and that pays for its probe', () => {
    let most = 0
    for (const first of ACTIONS)
      for (const above of ACTIONS)
        for (const below of ACTIONS) most = Math.max(most, solvedBy(first, [above, below]))
    expect([most, CEILINGS.clamped]).toEqual([2, 2])
    expect(most / 16 - PROBE_COST).toBeGreaterThan(1 / 16)
  })
})

describe('the size of a packet', () => {
  it('sound updates reach 136 intervals, which two registers hold', () => {
    const reached = new Map([[String(EVERY_THRESHOLD), EVERY_THRESHOLD]])
    for (const interval of reached.values()) {
      for (const next of THRESHOLDS.flatMap((probe) => [
        narrow(interval, probe, 0),
        narrow(interval, probe, 1),
      ]))
        if (sizeOf(next) > 0) reached.set(String(next), next)
    }
    expect(reached.size).toBe(136)
    expect(reached.size).toBeLessThanOrEqual(SYMBOL_COUNT ** 2)
  })

  it('four symbols hold the intervals of 408 worlds, and not of 409', () => {
    const intervals = (worlds) => range(worlds).flatMap((upper) => range(upper + 1)).length
    const symbolsFor = (worlds) => range(9).find((symbols) => SYMBOL_COUNT ** symbols >= intervals(worlds))
    expect([intervals(408), SYMBOL_COUNT ** 4, intervals(409)]).toEqual([83_436, 83_521, 83_845])
    expect([16, 408, 409].map(symbolsFor)).toEqual([2, 4, 5])
    for (const worlds of [2, 5, 6, 16, 23, 24, 98, 99, 408, 409])
      expect(symbolsFor(worlds)).toBe(Math.ceil(Math.log((worlds * (worlds + 1)) / 2) / Math.log(17)))
  })
})
