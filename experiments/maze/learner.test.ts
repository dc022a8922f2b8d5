import { describe, expect, it } from 'vitest'
import { attemptRoom, type Policy } from './learner.ts'
import { advance, firstScene } from './mechanism.ts'

const HELD = { kind: 'held' }
const LATCHED = { kind: 'latched' }
const timed = (ticks: number) => ({ kind: 'timed', ticks })

/** The player is @, crates are o, plates are _, gates are A and B, and the goal is $. */
const PICTURE = [
  '#############',
  '#.......#...#',
  '#.@o_...A..$#',
  '#.......#...#',
  '#.......#...#',
  '#..o_...B...#',
  '#.......#...#',
  '#############',
].join('')
const cellsOf = (pattern: RegExp) => [...PICTURE.matchAll(pattern)].map(({ index }) => index)
const board = {
  width: 13,
  tiles: PICTURE.replace(/[^#]/g, '.'),
  goal: PICTURE.indexOf('$'),
  plates: cellsOf(/_/g),
  gates: cellsOf(/[AB]/g),
  paints: ['amber', 'teal'],
}

async function attempt(policy: Policy, palette, timings, { wiring = [0, 1], transitions = 30_000 } = {}) {
  let scene = firstScene(board, { player: PICTURE.indexOf('@'), crates: cellsOf(/o/g) })
  const seen = { scenes: [], tests: [], transitions: 0 }
  const view = () => ({ player: scene.player, crates: scene.crates, open: scene.open })
  const run = {
    remaining: () => transitions - seen.transitions,
    charge({ searchTransitions }) {
      if (seen.transitions + searchTransitions > transitions) throw 'exhausted'
      seen.transitions += searchTransitions
    },
    metric: ({ releaseTest }) => seen.tests.push(releaseTest),
  }
  const world = {
    observe: async () => ({ board, ...view() }),
    async act(action) {
      if (seen.scenes.length === 180) throw 'exhausted'
      scene = advance(board, { wiring, timings }, scene, action)
      seen.scenes.push(scene)
      return view()
    },
  }
  const outcome = await attemptRoom(run, world, policy, palette).catch((error) => {
    if (error !== 'exhausted') throw error
    return { exhausted: true }
  })
  return { ...seen, ...outcome }
}

describe('the learner', () => {
  it.each([HELD, timed(6), timed(10), LATCHED])('measures %o by a release test', async (timing) => {
    const result = await attempt('afresh', { amber: timed(2) }, [timing, HELD])
    expect(result.tests).toEqual([{ gate: 0, plate: 0, timing, crateRemoved: false }])
    expect(result).toMatchObject({ solved: true, palette: { amber: timing } })
  })

  it('learns from an activation which gate a plate works', async () => {
    const result = await attempt('afresh', {}, [HELD, LATCHED], { wiring: [1, 0] })
    expect(result.tests).toMatchObject([{ plate: 0, gate: 1, timing: LATCHED }])
    expect(result.scenes.some(({ player }) => player === board.gates[1])).toBe(true)
  })

  it('needs no test where its priors are right', async () => {
    const result = await attempt('repair', { amber: LATCHED }, [LATCHED, HELD])
    expect(result).toMatchObject({ solved: true, tests: [] })
  })

  it('drops a contradicted prior, while keeping assumptions uses up the budget', async () => {
    const wrong = { amber: LATCHED }
    expect(await attempt('repair', wrong, [HELD, HELD])).toMatchObject({
      solved: true,
      palette: { amber: HELD },
    })
    expect(await attempt('keep-assumptions', wrong, [HELD, HELD])).toMatchObject({
      exhausted: true,
      tests: [],
    })
  })

  it('pushes a supporting crate off the plate before it measures', async () => {
    const result = await attempt('repair', { amber: HELD }, [timed(5), HELD])
    expect(result.tests[0]).toEqual({ gate: 0, plate: 0, timing: timed(5), crateRemoved: true })
    expect(result.scenes[0].crates).toContain(board.plates[0])
    expect(result.scenes.at(-1).crates).not.toContain(board.plates[0])
  })

  it('tests its priors once they leave no route', async () => {
    const result = await attempt('repair', { amber: timed(2), teal: timed(2) }, [LATCHED, HELD])
    expect(result).toMatchObject({ solved: true, palette: { amber: LATCHED } })
  })

  it('searches again at each step when uncached, and stops at exactly its budget', async () => {
    const room = [{ amber: LATCHED }, [LATCHED, HELD]] as const
    const cached = await attempt('repair', ...room)
    expect((await attempt('uncached', ...room)).transitions).toBeGreaterThan(3 * cached.transitions)
    const limit = { transitions: cached.transitions }
    expect(await attempt('repair', ...room, limit)).toMatchObject({ solved: true })
    expect(await attempt('uncached', ...room, limit)).toMatchObject({ exhausted: true, ...limit })
  })
})
