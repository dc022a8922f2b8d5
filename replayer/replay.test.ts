import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { audit, freeze, replay } from '../index.ts'
import { ensureKey } from '../ledger/keys.ts'
import { antelog } from '../testing/command.ts'
import { scratch } from '../testing/scratch.ts'
import { recordTrial, studyFile } from '../testing/studies.ts'

/** Replays in another process, where the study's code finds `mode` in the variable MODE. */
async function replayAs(mode: string, ledger: string, ...flags: string[]) {
  const { status, json } = await antelog(['replay', '--ledger', ledger, '--json', ...flags], {
    env: { MODE: mode },
  })
  return { status, ...json.replays[0] }
}

describe('case 12: one unseeded draw at step 96 of 192', () => {
  const body = (agent, world) => `
    const world = run.world(() => { let tick = 0; return { step: () => ({ rain: ${world} }) } })
    for (let step = 0; step < 192; step++) await world.act({ valve: ${agent} })`

  test('in the agent', async () => {
    const { ledger } = await recordTrial(body('step === 96 ? Math.random() : 0', '0'))
    const { status, stdout } = await antelog(['replay', '--ledger', ledger])
    expect(status).toBe(1)
    expect(stdout).toMatch(
      /the agent diverged at run\/trial\/a\/1@194 \(commit, step 96\)\s+field +action\.valve\s+recorded +0\.\d+\s+replayed +0\.\d+\s+called at trial\.ts:5:/,
    )
    expect(stdout).toContain('nor a recorded version has changed')
  })

  test('in the world', async () => {
    const { ledger } = await recordTrial(body('0', 'tick++ === 96 ? Math.random() : 0'))
    expect((await replay('trial', { ledger })).replays[0].divergences).toMatchObject([
      { side: 'world', step: 96, field: 'consequence.rain' },
    ])
    expect((await replay('trial', { ledger, blind: true })).replays[0].verdict).toBe('blind')
  })
})

test('case 13: every kind of difference fails, and a pass says how much it compared', async () => {
  const { ledger } = await recordTrial(`
    const mode = process.env.MODE
    if (mode === 'nothing') return
    const world = run.world(() => ({ step: () => (mode === 'result' ? 2 : 1) }))
    const count = { more: 4, fewer: 2 }[mode] ?? 3
    for (let step = 0; step < count; step++) try { await world.act(mode === 'argument' ? 'b' : 'a') } catch {}`)
  for (const [mode, field] of Object.entries({
    more: 'type',
    fewer: 'type',
    argument: 'action',
    result: 'consequence',
    nothing: 'type',
  })) {
    expect(await replayAs(mode, ledger), mode).toMatchObject({
      status: 1,
      verdict: 'diverged',
      divergences: [{ field }],
    })
  }
  expect(await replayAs('same', ledger)).toMatchObject({
    status: 0,
    verdict: 'identical',
    runs: 1,
    events: 9,
    actions: 3,
  })
})

test('case 14: a frozen tolerance covers last bits, and never a flipped promotion or verdict', async () => {
  const plan = `tolerances: { score: { absolute: 2 * Number.EPSILON, relative: 32 * Number.EPSILON }, gain: { absolute: 1, relative: 1 }, edge: { absolute: 1, relative: 1 } },
    gates: { main: 'gain > 0.5' }, claims: { low: 'edge <= 0.5' }`
  const { ledger } = await recordTrial(
    `
    const drift = (name) => (process.env.MODE === name ? 0.5000000000000001 : 0.5)
    run.metric({ score: drift('score'), edge: drift('edge'), other: drift('other'), nan: NaN })
    run.judge(run.candidate(1), [run.metric({ gain: drift('gain') })])`,
    plan,
  )
  expect(await replayAs('none', ledger)).toMatchObject({ status: 0, verdict: 'identical' })
  expect(await replayAs('score', ledger)).toMatchObject({
    status: 0,
    verdict: 'within tolerance',
    tolerated: 1,
  })
  expect(await replayAs('score', ledger, '--exact')).toMatchObject({
    status: 1,
    divergences: [{ field: 'values.score' }],
  })
  expect(await replayAs('other', ledger)).toMatchObject({
    status: 1,
    divergences: [{ field: 'values.other' }],
  })
  expect(await replayAs('gain', ledger)).toMatchObject({
    status: 1,
    divergences: [{ recorded: '"rejection"', replayed: '"promotion"' }],
  })
  expect(await replayAs('edge', ledger)).toMatchObject({
    status: 1,
    flippedVerdicts: [{ claim: 'low', replayed: 'not supported' }],
  })
})

test("case 19: an agent that reads the world's secret replays exactly, and fails blind", async () => {
  const { ledger } = await recordTrial(
    `
    const world = run.world(({ random }) => { secret = random.int(1e6); return { step: (guess) => guess === secret } })
    await world.act(secret)`,
    'seeds: range(3)',
    'let secret = 0',
  )
  const { status, studies, notShown } = await audit({ ledger })
  expect([status, studies[0].replay?.verdict, studies[0].blindReplay?.divergedRuns]).toEqual([
    'failed',
    'identical',
    3,
  ])
  expect(notShown).toContainEqual({ evidence: 'blind', says: 'trial: diverged' })
})

test('a run with no actions never earns blind, and one that only probes does', async () => {
  const blindly = async (body) =>
    await replay('trial', { ledger: (await recordTrial(body)).ledger, blind: true })
  const idle = await blindly(`await run.world(() => ({ observe: () => 1 })).observe()`)
  expect([idle.replays[0].verdict, idle.shown]).toEqual(['no actions', []])
  expect(
    (await blindly(`await run.world(() => ({ probe: () => 1 })).probe({ reserve: { probes: 0 } })`))
      .replays[0].verdict,
  ).toBe('blind')
})

test('outside answers are played back in any order of arrival, and no call is repeated', async () => {
  const calls = join(scratch(), 'calls')
  const { ledger } = await recordTrial(
    `
    const call = (name) => run.act(name, async () => {
      appendFileSync(${JSON.stringify(calls)}, name)
      await new Promise((resolve) => setTimeout(resolve, 20 * Math.random()))
      if (name === 'c') throw new RangeError('no')
      return Math.random()
    }).catch((error) => error.name)
    await Promise.all([...'abcd'].map(async (name) => run.metric({ first: await call(name), second: await call('x') })))`,
    '',
    `import { appendFileSync } from 'node:fs'`,
  )
  const { status, studies, shown } = await audit({ ledger })
  expect(status).toBe('passed')
  expect(studies[0].replay).toMatchObject({ verdict: 'played back', playedBack: 8 })
  expect(shown.map(({ evidence }) => evidence)).toEqual([
    'chained',
    'complete',
    'sealed',
    'played back',
    'blind',
  ])
  expect(readFileSync(calls, 'utf8')).toBe('abcdxxxx')
})

test('a claim that requires evidence is supported only where the audit finds it', async () => {
  const verdictWith = async (sealed) => {
    const plan = `sealed: ${sealed}, claims: { fair: { test: 'spent.actions == 2', requires: ['sealed', 'blind'] } }`
    const { ledger, results } = await recordTrial(
      `const world = run.world(() => ({ step: (x) => x })); await Promise.all([world.act(1), world.act(2)])`,
      plan,
    )
    expect(results.verdicts[0].verdict).toBe('conditional')
    return (await audit({ ledger })).studies[0].results.verdicts[0]
  }
  expect(await verdictWith(true)).toMatchObject({ verdict: 'supported' })
  expect(await verdictWith(false)).toMatchObject({
    verdict: 'conditional',
    cause: expect.stringMatching(/has not shown: sealed$/),
  })
})

test('a claim that requires an identical replay gets none from answers that are played back', async () => {
  const verdictOf = async (body) => {
    const plan = `claims: { repeats: { test: 'spent.actions == 1', requires: ['identical'] } }`
    return (await audit({ ledger: (await recordTrial(body, plan)).ledger })).studies[0].results.verdicts[0]
      .verdict
  }
  expect(await verdictOf('await run.world(() => ({ step: (x) => x })).act(1)')).toBe('supported')
  expect(await verdictOf('await run.act(1, () => 2)')).toBe('conditional')
})

test('an audit of a study that lacks runs exits 3', async () => {
  const ledger = scratch()
  await freeze(studyFile(''), { ledger })
  expect((await antelog(['audit', ledger])).status).toBe(3)
  expect((await antelog(['verify', ledger])).status).toBe(0)
})

test("a stranger's code runs only with --allow-code", async () => {
  const marker = join(scratch(), 'ran')
  const { ledger, file } = await recordTrial(
    '',
    '',
    `import { writeFileSync } from 'node:fs'; if (process.env.MODE === 'stranger') writeFileSync(${JSON.stringify(marker)}, '')`,
  )
  writeFileSync(file, readFileSync(file, 'utf8').replace("'trial'", "'unrun'"))
  await freeze(file, { ledger })
  const keyFile = join(scratch(), 'key.pem')
  const asStranger = (...args) =>
    antelog([...args, '--ledger', ledger], { env: { ANTELOG_KEY_FILE: keyFile, MODE: 'stranger' } })
  for (const args of [['replay'], ['replay', '--blind'], ['audit'], ['run', 'unrun']]) {
    const { status, stdout, stderr } = await asStranger(...args)
    expect([status, stdout + stderr]).toEqual([2, expect.stringContaining('--allow-code')])
  }
  for (const args of [['verify'], ['show', 'trial'], ['ls'], ['run', 'trial']])
    expect((await asStranger(...args)).status).toBe(0)
  expect([existsSync(marker), existsSync(keyFile)]).toEqual([false, false])
  ensureKey(keyFile)
  expect((await asStranger('replay')).stderr).toContain('--allow-code')
  expect((await asStranger('replay', 'trial', '--allow-code')).status).toBe(0)
  expect(existsSync(marker)).toBe(true)
})

test('a blind replay passes over a run that never met a world, and says that it earned nothing', async () => {
  const { ledger } = await recordTrial(
    `if (run.arm === 'acts') await run.world(() => ({ step: () => 1 })).act(0)`,
    `arms: ['trains', 'acts']`,
  )
  const { replays, notShown } = await replay('trial', { ledger, blind: true })
  expect(replays).toMatchObject([{ verdict: 'blind', runs: 1, runsWithActions: 1, runsWithoutActions: 1 }])
  expect(notShown).toContainEqual({ evidence: 'blind', says: expect.stringContaining('took no action') })
})
