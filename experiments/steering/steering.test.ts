import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { antelog, record } from '../../testing/command.ts'
import { rawEvents, rawRuns } from '../../testing/events.ts'
import { EARTH } from './earth.ts'

/** One trial's commands, each with its result, and what else it recorded. */
function recount(stream, events) {
  const [, , arm, condition, seed] = stream.split('/')
  const trial = { arm, condition, seed, commands: [], positions: 0, world: {}, decisions: [] }
  for (const { type, data } of events) {
    if (type === 'receipt') {
      const { action, observe, reserve } = events[data.of].data
      const kind = action?.predicted ? 'proposal' : action?.edit ? 'probe' : Object.keys(action ?? {})[0]
      if (observe) trial.opening = data.consequence
      else trial.commands.push({ kind, reserve, ...action, ...data.consequence })
    }
    if (type === 'charge') trial.positions += data.cost.positions ?? 0
    if (type === 'metric' && data.world !== undefined) Object.assign(trial.world, data.values)
    if (type === 'promotion' || type === 'rejection') trial.decisions.push(type)
  }
  return trial
}

describe.each([
  { study: 'steering', count: 180, side: 64 },
  { study: 'steering-photo', count: 30, side: 128 },
])('$study, recounted from its events', ({ study, count, side }) => {
  let ledger
  let trials

  beforeAll(async () => {
    ledger = (await record(study)).ledger
    trials = [...rawRuns(ledger)].map(([stream, events]) => recount(stream, events))
  })

  test(`${count} trials keep within 64 commands and 8 proposals, and each command is charged`, () => {
    expect(trials).toHaveLength(count)
    for (const { commands, decisions, opening } of trials) {
      expect(opening.original).toMatchObject({ width: side, height: side })
      expect(commands.length).toBeLessThanOrEqual(64)
      expect(decisions.length).toBeLessThanOrEqual(8)
      expect(commands.filter(({ reserve }) => reserve.commands !== 1)).toEqual([])
      expect(commands.filter(({ reserve }) => reserve.proposals === 1)).toHaveLength(decisions.length)
    }
  })

  test('a moved control is probed again, and only a rejected proposal is undone', () => {
    const calibration = 'probe undo probe undo'
    for (const { arm, commands, decisions } of trials) {
      const hasMoved = arm !== 'fixed' && commands[4]?.kind === 'move'
      const proposals = decisions.map((decision) => (decision === 'promotion' ? 'proposal' : 'proposal undo'))
      const expected = [calibration, ...(hasMoved ? ['move', calibration] : []), ...proposals]
      expect(commands.map(({ kind }) => kind).join(' ')).toBe(expected.join(' '))
    }
    expect(trials.some(({ commands }) => commands[4]?.kind === 'move')).toBe(true)
    expect(trials.some(({ decisions }) => decisions.includes('rejection'))).toBe(true)
  })

  test('a probe changes the hash of the image, and an undo restores it', () => {
    for (const { commands, opening } of trials) {
      const hashes = [opening, ...commands].map(({ image }) => image.$digest)
      for (const [at, { kind }] of commands.entries()) {
        if (kind === 'probe') expect(hashes[at + 1]).not.toBe(hashes[at])
        if (kind === 'undo') expect(hashes[at + 1]).toBe(hashes[at - 1])
      }
    }
  })

  test('the coarse search judges 45 + 18 positions or none, and the exhaustive one all 897', () => {
    const positions = (arm) =>
      new Set(trials.filter((trial) => trial.arm === arm).map((trial) => trial.positions))
    expect(positions('coarse')).toEqual(new Set([0, 63]))
    expect(positions('exhaustive')).toEqual(new Set([897]))
  })

  test('paired strategies meet one image and one control, and calibrate alike', () => {
    const starts = new Map()
    for (const { condition, seed, opening, world, commands } of trials) {
      const start = JSON.stringify([
        opening.image,
        world.control,
        commands.slice(0, 4).map(({ image }) => image),
      ])
      starts.set(start, `${condition}/${seed}`)
    }
    expect(starts.size).toBe(new Set(trials.map(({ condition, seed }) => `${condition}/${seed}`)).size)
  })

  test('failed trials are kept, and success is the guard', () => {
    for (const { world } of trials)
      expect(world.success).toBe(world.targetError <= 0.15 && world.outsideError <= 0.06)
    expect(new Set(trials.map(({ world }) => world.success))).toEqual(new Set([true, false]))
  })

  test('it holds no judgments', () => {
    expect([...rawEvents(ledger)].filter(({ stream }) => stream.includes('review'))).toEqual([])
  })

  if (study !== 'steering-photo') return

  test('the crops are frozen with their source and credit', () => {
    const { plan } = [...rawEvents(ledger)].find(({ type }) => type === 'study.frozen')!.data
    const shipped = readFileSync(join(import.meta.dirname, 'earth-crops.png'))
    expect(hash('sha256', shipped)).toBe(EARTH.sha256)
    expect(plan.params.photo).toMatchObject({
      sha256: EARTH.sha256,
      source: { credit: expect.stringContaining('NASA') },
    })
    expect(plan.params.photo.crops.map(({ from }) => from.x)).toEqual([0, 128, 256])
    expect(Object.keys(plan.files)).toEqual(['crop-0', 'crop-1', 'crop-2'])
    expect(new Set(trials.map(({ opening }) => opening.image.$digest)).size).toBe(3)
  })
})

test.each(['steering', 'steering-photo'])(
  "%s's quick plan passes an audit under another key",
  async (study) => {
    const { ledger } = await record(study, '--quick')
    const env = { ANTELOG_KEY_FILE: join(ledger, '..', 'stranger.pem') }
    const { status, stdout } = await antelog(['audit', '--ledger', ledger], { env })
    expect(stdout).toMatch(/IDENTICAL[\s\S]*BLIND/)
    expect(status).toBe(0)
  },
)
