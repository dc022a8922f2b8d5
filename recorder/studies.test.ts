import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { audit, freeze, runStudy, verify } from '../index.ts'
import { antelog, record } from '../testing/command.ts'
import { rawEvents, rawLines, rawRuns } from '../testing/events.ts'
import { scratch } from '../testing/scratch.ts'
import { recordTrial, studyFile } from '../testing/studies.ts'

const dataOf = (ledger, type) =>
  [...rawEvents(ledger)].filter((event) => event.type === type).map(({ data }) => data)
const expectAudited = async (ledger) => expect(await audit({ ledger })).toMatchObject({ status: 'passed' })

describe('the outcome', () => {
  const file = () =>
    studyFile(
      `
    const world = run.world(({ random }) => ({ step: (x) => x + random.normal() }))
    for (let step = 0; step < 1500; step++) {
      run.metric({ reading: await world.act(run.random.next()), calls: calls++ })
      if (step === 1200 && run.arm === 'b' && process.env.KILL) {
        while (!readFileSync(process.env.KILL, 'utf8').includes('"rev":1100,"stream":"run/trial/b/'))
          await new Promise((resolve) => setTimeout(resolve, 50))
        process.kill(process.pid, 'SIGKILL')
      }
    }`,
      `arms: ['a', 'b'], seeds: range(3)`,
      "import { readFileSync } from 'node:fs'; let calls = 0",
    )

  test('is the same with one worker, two, two shards, two processes, another folder, and a kill', async () => {
    const { results } = await record(file(), '--workers', '1')
    expect((await record(file(), '--workers', '2')).results.outcome).toBe(results.outcome)

    const run = (ledger, flags: string[] = [], env = {}) =>
      antelog(['run', file(), '--ledger', ledger, '--json', ...flags], { env })
    const [sharded, shared, killed] = [scratch(), scratch(), scratch()]
    expect((await run(sharded, ['--shard', '2/2'])).json).toMatchObject({
      runs: { completed: 3 },
      verdicts: [],
    })
    expect((await run(sharded, ['--shard', '1/2'])).json.outcome).toBe(results.outcome)
    for (const { json } of await Promise.all([run(shared), run(shared)]))
      expect(json.outcome).toBe(results.outcome)

    expect((await run(killed, [], { KILL: join(killed, 'log/000000000000.jsonl') })).status).toBe(null)
    expect(
      [...rawRuns(killed).values()].some(
        (events) => events.length > 1000 && events.at(-1)!.type !== 'run.finished',
      ),
    ).toBe(true)
    expect((await antelog(['audit', killed])).status).toBe(3)
    expect((await run(killed)).json.outcome).toBe(results.outcome)
    await expectAudited(killed)

    const before = [...rawLines(killed)]
    expect((await run(killed)).json.outcome).toBe(results.outcome)
    expect([...rawLines(killed)]).toEqual(before)
  })
})

test('a resume plays answers back, and charges the open commit as uncertain', async () => {
  const [calls, ledger] = [join(scratch(), 'calls'), scratch()]
  const file = studyFile(
    `
    for (const name of 'abc') await run.act(name, () => {
      appendFileSync(${JSON.stringify(calls)}, name)
      if (name === 'b') process.kill(process.pid, 'SIGKILL')
    }, { reserve: { tokens: 10 }, cost: () => ({ tokens: 3 }) }).catch((error) => run.output('caught', error.code))`,
    '',
    `import { appendFileSync } from 'node:fs'`,
  )
  await antelog(['run', file, '--ledger', ledger])
  const { json } = await antelog(['run', 'trial', '--ledger', ledger, '--json'])
  expect([
    readFileSync(calls, 'utf8'),
    dataOf(ledger, 'output')[0].value,
    json.tables[0].rows[0].values,
  ]).toEqual(['abc', 'uncertain', [3, 16]])
  expect((await verify({ ledger })).uncertainActions).toBe(1)
  await expectAudited(ledger)
})

test('a resume that gives other bytes is refused, and records nothing of the run', async () => {
  const ledger = scratch()
  const file = studyFile(
    `run.metric({ x: Math.random() }); await run.act(0, () => process.kill(process.pid, 'SIGKILL'))`,
  )
  await antelog(['run', file, '--ledger', ledger])
  const { status, stderr } = await antelog(['run', file, '--ledger', ledger])
  expect([status, stderr]).toEqual([1, expect.stringMatching(/cannot resume run\/trial\/a\/1.*values\.x/s)])
  expect(rawRuns(ledger).get('run/trial/a/1')).toHaveLength(3)
})

test('a study that throws, hangs or exits fails its own run, and leaves the ledger whole', async () => {
  const arms = ['throws', 'spins', 'waits', 'exits', 'stray', 'world', 'sound']
  const { ledger, results } = await recordTrial(
    `
    run.metric({ x: 1 })
    if (run.arm === 'throws') throw new RangeError('bad index')
    if (run.arm === 'spins') for (;;);
    if (run.arm === 'waits') await new Promise(() => {})
    if (run.arm === 'exits') process.exit(7)
    if (run.arm === 'stray') await new Promise(() => setTimeout(() => null.x))
    if (run.arm === 'world') run.world(() => { throw new Error('no map') })`,
    `arms: ${JSON.stringify(arms)}, timeoutSeconds: 3, claims: { all: 'x > 0', sound: 'x[arm=sound] > 0' }`,
  )
  expect(results.failures.map(({ error }) => error)).toEqual([
    expect.stringMatching(/^RangeError: bad index \(at trial\.ts:5:/),
    expect.stringContaining('recorded nothing for 3 s'),
    'it awaits a promise that can never settle',
    'it called process.exit(7)',
    expect.stringContaining('TypeError'),
    expect.stringContaining('no map'),
  ])
  expect(results.verdicts.map(({ verdict }) => verdict)).toEqual(['inconclusive', 'supported'])
  await expectAudited(ledger)
})

test('budgets and caps end a run or an episode, whose world still reports', async () => {
  const { ledger, results } = await recordTrial(
    `
    const statuses = []
    for (const cap of [2, 9]) {
      const { status } = await run.episode({ cap }, async () => {
        const world = run.world(({ metric }) => { let steps = 0; return { step: () => steps++, close: () => metric({ steps }) } })
        for (;;) await world.act(run.remaining('actions'))
      }, { cap: { actions: cap } })
      run.output('status', status)
    }`,
    `budget: { actions: 5 }, claims: { counted: 'sum(steps) == 5 and run.exhausted == 1' }`,
  )
  expect(dataOf(ledger, 'commit').map(({ action }) => action)).toEqual([2, 1, 3, 2, 1])
  expect([dataOf(ledger, 'output').length, results.runs.exhausted, results.verdicts[0].verdict]).toEqual([
    1,
    1,
    'supported',
  ])
  await expectAudited(ledger)
})

test('the agent gets no seed, condition, annotation or live object of the world', async () => {
  const { ledger } = await recordTrial(
    `
    const world = run.world(({ annotate, condition }) => {
      const state = { z: 1, a: 1 }
      return { step() { annotate({ executed: condition, privileged: true, cost: { help: 1 } }); state.a++; return state } }
    })
    const [first, second] = [await world.act(0), await world.act(0)]
    run.output('seen', [Object.keys(first).join(), first.a, second.a, JSON.stringify([run, world])])`,
    `seeds: [987654321], conditions: ['storm'], privileged: ['a']`,
  )
  const [keys, first, second, everything] = dataOf(ledger, 'output')[0].value
  expect([keys, first, second]).toEqual(['a,z', 2, 3])
  expect(everything).not.toMatch(/987654321|storm/)
  expect(dataOf(ledger, 'receipt')[0]).toMatchObject({
    executed: 'storm',
    privileged: true,
    cost: { help: 1 },
  })
  await expectAudited(ledger)
})

test('phases pass outputs, candidates and saved worlds on, and paired arms meet one world', async () => {
  const plan = `arms: ['a', 'b'], seeds: { train: [1, 2], test: [3] }, heldOut: ['test'], files: { notes: './trial.ts' },
    phases: { train: { together: true }, test: { inputs: { model: { phase: 'train', match: ['arm'] } } } }`
  const { ledger } = await recordTrial(
    `
    const factory = ({ saved, random }) => { const state = saved ?? { at: random.next() }; return { step: () => state.at, save: () => state } }
    if (run.phase === 'train') {
      const world = run.world(factory, { seedIndex: 1 })
      const at = await world.act(run.file('notes').length > 0)
      return void run.output('model', { at, arm: run.arm, saved: world.save(), id: run.candidate(blob('weights')), file: blob(run.arm) })
    }
    const { at, arm, saved, id, file } = run.input('model')
    run.candidate(1, { parents: [id] })
    run.metric({ same: at === await run.world(factory, { from: saved }).act(0), own: arm === String.fromCharCode(...file.bytes()) && arm === run.arm })`,
    plan,
  )
  expect(dataOf(ledger, 'metric').map(({ values }) => values)).toEqual(
    Array(2).fill({ own: true, same: true }),
  )
  expect(new Set(dataOf(ledger, 'receipt').map(({ consequence }) => consequence)).size).toBe(1)
  await expectAudited(ledger)
})

test('a run whose supplier failed fails too', async () => {
  const { ledger, results } = await recordTrial(
    `throw new Error('no data')`,
    `phases: { first: {}, second: { inputs: { model: { phase: 'first' } } } }`,
  )
  expect(results.failures[1].error).toContain('it needs the output model of run/trial/first/a/1')
  await expectAudited(ledger)
})

test('case 2: every digit of a seed reaches the world, the plan and the command', async () => {
  const seeds = ['0', '9007199254740992', '9007199254740993', '18446744073709551615']
  const { ledger } = await recordTrial(
    `await run.world(({ seed }) => ({ step: () => seed })).act(0)`,
    `seeds: [0, 9007199254740992n, '9007199254740993', 2n ** 64n - 1n]`,
  )
  expect(dataOf(ledger, 'receipt').map(({ consequence }) => consequence.$int)).toEqual(seeds)
  expect(dataOf(ledger, 'study.frozen')[0].plan.seeds.heldout).toEqual(seeds)
  expect(
    (await antelog(['replay', `trial/a/${seeds[2]}`, '--ledger', ledger, '--json'])).json.replays[0],
  ).toMatchObject({ runs: 1, verdict: 'identical' })
})

test('changed code is a new version, printed beside the old, and the frozen blob outlives its file', async () => {
  const { ledger, file } = await recordTrial('run.metric({ x: -1 })', `claims: { up: 'x > 0' }`)
  writeFileSync(file, readFileSync(file, 'utf8').replace('-1', '1'))
  const { stdout } = await antelog(['run', 'trial.ts', '--ledger', ledger], { cwd: dirname(file) })
  expect(stdout).toMatch(
    /^trial\.2 \(changed: code\)\n.*replication: trial had met 1 held-out seed.*Claim up: SUPPORTED.*trial +up: not supported/s,
  )
  await expectAudited(ledger)
  expect([...rawLines(ledger)].join()).not.toContain(dirname(file))
})

test('case 16: seeds met under another name, or before a crash, make a replication', async () => {
  const ledger = scratch()
  await antelog(['run', studyFile(`process.kill(process.pid, 'SIGKILL')`), '--ledger', ledger])
  const labelOf = async (fields) => (await runStudy(studyFile('', fields), { ledger })).exposure
  expect(await labelOf(`name: 'again', seeds: [1, 2]`)).toEqual({
    label: 'replication',
    earlier: [{ study: 'trial', seeds: ['1'] }],
  })
  expect((await labelOf(`name: 'fresh', seeds: [3]`)).label).toBe('first use')
  expect((await labelOf(`name: 'elsewhere', world: 'other'`)).label).toBe('first use')
})

test.each([
  [`seeds: { train: range(9), test: [8] }, heldOut: ['test']`, 'seeds.test[0]: the seed 8 is also in train'],
  [`seeds: { train: [1], test: [2] }`, 'heldOut: with several seed namespaces'],
  ['seeds: [1, 1]', 'seeds.heldout[1]: the seed 1 is listed twice'],
  ['seeds: [9007199254740993]', 'seeds.heldout[0]: expected a whole number from 0 to 2^64 - 1'],
  ['seeds: [-1]', 'seeds.heldout[0]'],
  ['seeds: []', 'seeds.heldout: expected at least one'],
  ['seeds: 5', 'seeds: expected a list such as range(20)'],
  [`arms: ['a', 'a']`, 'arms: "a" is listed twice'],
  [`arms: ['a/b']`, 'arms[0]: expected a name'],
  ['world: undefined', 'world: expected a name'],
  ['budget: { actions: 1.5 }', 'budget.actions: expected a whole number'],
  ['budget: { action: 5 }', 'budget: "action" is too like the built-in "actions"'],
  ['phases: { p: { budget: { Probes: 5 } } }', 'phases.p.budget: "Probes" is too like'],
  ['budgets: {}', 'budgets: there is no such field'],
  ['claim: {}', 'claim: there is no such field. Did you mean "claims"?'],
  [`claims: { c: 'x[arm=b] > 0' }`, 'claims.c: there is no arm "b"'],
  [`claims: { c: { test: 'x >' } }`, 'claims.c: expected a number, a name or "(" at the end'],
  [`claims: { c: { test: 'x > 0', requires: ['luck'] } }`, 'claims.c.requires[0]: expected one of'],
  [`gates: { main: 'gain' }`, 'gates.main: expected a test'],
  [
    `phases: { p: { inputs: { m: { phase: 'p' } } } }`,
    'phases.p.inputs.m.phase: there is no earlier phase "p"',
  ],
  ['tolerances: { x: { absolute: 1 } }', 'tolerances.x.relative: expected a number'],
  ['params: { f() {} }', 'params.f is a function'],
  [`files: { f: 'absent.txt' }`, `files.f: there is no file absent.txt in the study's folder`],
  [`files: { f: '.' }`, 'files.f: there is no file .'],
  [`arms: range(300).map(String), seeds: range(1000)`, '300000 runs are more than the limit'],
  ['x: import.meta.url', 'trial.ts:2:'],
  ['x: undefined.y', 'the study cannot be loaded: TypeError'],
])('case 16: a wrong plan is refused at the freeze: %s', async (fields, message) => {
  const ledger = join(scratch(), 'unmade')
  await expect(freeze(studyFile('', fields), { ledger })).rejects.toThrow(message)
  expect(existsSync(ledger)).toBe(false)
})
