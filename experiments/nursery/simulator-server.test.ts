import { describe, expect, it } from 'vitest'
import { COMMAND, start } from '../../testing/command.ts'
import { createSimulator } from './simulator-server.ts'
import { seasonOfSeed } from './world.ts'

describe('antelog simulate nursery', () => {
  it("serves the studies' own season, and goes on after a bad line", async () => {
    const { child, exit } = start(process.execPath, [COMMAND, 'simulate', 'nursery'])
    child.stdin!.end(
      '{"type":"reset","seed":"18446744073709551615"}\r\nnonsense\n{"type":"step","action":1}\n',
    )
    const { status, stdout } = await exit
    const [, refused, stepped] = stdout.split('\n', 3).map((line) => JSON.parse(line))

    const season = seasonOfSeed(18446744073709551615n)
    season.step('open')
    expect(refused.error).toMatch(/JSON/)
    expect(stepped).toEqual({
      observation: Object.values(season.read()),
      reward: season.reward(),
      last: false,
    })
    expect(status).toBe(0)
  })

  it.each([
    [{ type: 'jump' }, 'type: expected one of reset'],
    [{ type: 'step', action: 5 }, 'action: expected one of 0, 1, 2, 3, 4, got 5'],
    [{ seed: '18446744073709551616' }, 'seed: expected'],
    [{ perturbation: 'storm' }, 'perturbation: expected one of wetter'],
    [{ palette: 'constructor' }, 'palette: expected one of day, dusk'],
    [{ light: 0 }, 'light: expected'],
    [{ offset: [5, 0] }, 'offset: expected'],
  ])('refuses %j and changes nothing', (fields, message) => {
    const answer = createSimulator()
    const first = answer({ type: 'reset', seed: '1', pixels: true })
    expect(() => answer({ type: 'reset', seed: '2', ...fields })).toThrow(message)
    expect(answer({ type: 'look', pixels: true })).toEqual(first)
  })

  it('asks for a reset first', () => {
    expect(() => createSimulator()({ type: 'step', action: 0 })).toThrow('call reset first')
  })
})
