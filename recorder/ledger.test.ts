import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import fs, { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { openLedger, verify } from '../index.ts'
import { FileStore } from '../ledger/stores/files.ts'
import { LedgerWriter } from '../ledger/writer.ts'
import { range } from '../seeds/namespaces.ts'
import { antelog, LIBRARY, lackingGit, start } from '../testing/command.ts'
import { rawEvents, rawRuns } from '../testing/events.ts'
import { scratch } from '../testing/scratch.ts'
import { OpenLedger } from './ledger.ts'

function script(path: string, body: string) {
  const source = `import { openLedger } from '${LIBRARY}'; const ledger = await openLedger(${JSON.stringify(path)}); ${body}`
  return start(process.execPath, ['--input-type=module', '-e', source])
}

const typesOf = (path, stream) =>
  rawRuns(path)
    .get(stream)!
    .map(({ type }) => type)

test("the user's own loop, from start to finish", async () => {
  const path = scratch()
  const ledger = await openLedger(path)
  const run = await ledger.startRun('tuning', { labels: { rate: 0.1 } })
  const reply = await run.act({ prompt: 'hi' }, () => [...rawEvents(path)].slice(-2).map(({ type }) => type))
  expect(reply).toEqual(['commit', 'seal'])
  expect(run.metric({ loss: 0.5 }, { step: 0 })).toBe('run/tuning@3')
  const best = run.candidate([0])
  const child = run.candidate([1], { parents: [best] })
  run.promote(child, { evidence: { loss: 0.4 } })
  run.rollback(best, { reason: 'regressed' })
  await run.finish()
  expect([(await ledger.startRun('tuning')).stream, (await ledger.startRun('tuning')).stream]).toEqual([
    'run/tuning.2',
    'run/tuning.3',
  ])
  await ledger.close()
  expect(typesOf(path, 'run/tuning').join(' ')).toBe(
    'run.started commit receipt metric candidate candidate promotion rollback run.finished',
  )
  expect(await verify({ ledger: path })).toMatchObject({
    status: 'intact',
    exploratoryRuns: 3,
    unfinishedRuns: 2,
    answers: { sealed: 1 },
  })
  expect(statSync(process.env.ANTELOG_KEY_FILE!).mode & 0o777).toBe(0o600)
})

test('runs that start together share a seal, and get names of their own', async () => {
  const path = scratch()
  const ledger = await openLedger(path)
  const started = await Promise.allSettled(['a', 'a', '', 'a'].map((name) => ledger.startRun(name)))
  expect(started.map((one: any) => one.value?.stream ?? one.reason.code)).toEqual([
    'run/a',
    'run/a.2',
    'bad-value',
    'run/a.3',
  ])
  await ledger.close()
  expect((await verify({ ledger: path })).seals).toBe(2)
})

test('concurrent acts share a seal', async () => {
  const path = scratch()
  const ledger = await openLedger(path)
  const run = await ledger.startRun('many')
  expect(await Promise.all(range(64).map((at) => run.act(at, () => 2 * at)))).toEqual(
    range(64).map((at) => 2 * at),
  )
  await ledger.close()
  expect(await verify({ ledger: path })).toMatchObject({ seals: 4, answers: { total: 64, sealed: 64 } })
})

test('case 4: values are taken at the call, and a refused call leaves the run usable', async () => {
  const path = scratch()
  const ledger = await openLedger(path)
  const run = await ledger.startRun('values')
  const frame = Uint8Array.of(1)
  run.metric({ frame })
  frame[0] = 2
  let isPerformed = false
  expect(() => run.metric({ f: () => 1 })).toThrow('values.f is a function')
  expect(() => run.metric(new Date() as never)).toThrow('values: expected an object')
  expect(() => run.metric({}, { step: Number.NaN })).toThrow('step: expected a finite number')
  expect(() => run.charge({ tokens: 1.5 })).toThrow('cost.tokens: expected a whole number')
  expect(() => run.candidate(1, { parents: ['run/values@1'] })).toThrow('not an earlier candidate')
  await expect(run.act('\ud800', () => (isPerformed = true))).rejects.toThrow('action holds a lone surrogate')
  await expect(run.act('fine', () => new Set())).rejects.toThrow('consequence is a Set')
  const thrown = new TypeError('see https://me:secret@example.org')
  await expect(run.act('fine', () => Promise.reject(thrown))).rejects.toBe(thrown)
  await run.finish()
  expect(() => run.metric({})).toThrow('nothing may follow run.finished')
  await ledger.close()
  const events = rawRuns(path).get('run/values')!
  expect([isPerformed, events.length, events[1].data.values.frame.$array.data]).toEqual([false, 7, 'AQ=='])
  expect(events[5].data.error).toEqual({ name: 'TypeError', message: 'see https://***@example.org' })
  expect((await verify({ ledger: path })).status).toBe('intact')
})

test('a parent in another run is written before its child, and a closed ledger refuses', async () => {
  const path = scratch()
  const ledger = await openLedger(path)
  const [first, second] = [await ledger.startRun('first'), await ledger.startRun('second')]
  second.metric({})
  const parent = first.candidate('parent')
  second.promote(second.candidate('child', { parents: [parent] }))
  second.rollback(parent)
  expect(() => second.candidate('orphan', { parents: ['run/first@0'] })).toThrow('not an earlier candidate')
  await ledger.close()
  expect(() => first.metric({})).toThrow('the ledger is closed')
  expect((await verify({ ledger: path })).status).toBe('intact')
})

test('a script that throws without closing its ledger loses nothing', async () => {
  const path = scratch()
  await script(path, `(await ledger.startRun('crash')).metric({ last: 1 }); throw new Error('bug')`).exit
  expect(typesOf(path, 'run/crash')).toEqual(['run.started', 'metric'])
})

describe('case 5', () => {
  test('a kill between a commit and its receipt leaves an uncertain action, and no damage', async () => {
    const path = scratch()
    await script(
      path,
      `await (await ledger.startRun('killed')).act('pay', () => process.kill(process.pid, 'SIGKILL'))`,
    ).exit
    expect(await verify({ ledger: path })).toMatchObject({
      status: 'intact',
      unfinishedRuns: 1,
      uncertainActions: 1,
    })
    expect((await antelog(['show', 'killed', '--ledger', path, '--json'])).json).toMatchObject({
      spent: { actions: 1 },
    })
  })

  test('on a full disk the action is not carried out, the writer stops, and the next one goes on', async () => {
    const path = scratch()
    let isFull = false
    const writeSync: any = (file, bytes, from, length, at) => {
      if (!isFull) return fs.writeSync(file, bytes, from, length, at)
      fs.writeSync(file, bytes, from, 20, at)
      isFull = false
      throw new Error('ENOSPC: no space left on device')
    }
    const ledger = new OpenLedger(LedgerWriter.create(new FileStore(path, { disk: { ...fs, writeSync } })))
    const run = await ledger.startRun('full')
    isFull = true
    const performed: string[] = []
    for (const action of ['first', 'second'])
      await expect(run.act(action, () => performed.push(action))).rejects.toThrow('no space left')
    await expect(ledger.close()).rejects.toMatchObject({ code: 'store-failed' })
    expect([performed, (await verify({ ledger: path })).status]).toEqual([[], 'interrupted'])
    await (await openLedger(path)).close()
    expect((await verify({ ledger: path })).status).toBe('intact')
  })
})

test('case 6: a wait on a live writer is bounded, and a dead one holds nobody up', async () => {
  const path = scratch()
  const ledger = new OpenLedger(LedgerWriter.create(new FileStore(path, { lockWaitMs: 50 })))
  const run = await ledger.startRun('patient')
  const holder = script(
    path,
    `const { tryLock } = await import('fs-native-extensions')
    const segment = (await import('node:fs')).openSync(${JSON.stringify(join(path, 'log/000000000000.jsonl'))}, 'r+')
    while (!tryLock(segment, 2 ** 50, 1));
    console.log('holding')
    setInterval(() => {}, 1000)`,
  )
  await once(holder.child.stdout!, 'data')
  run.metric({ kept: 1 })
  await expect(run.flush()).rejects.toThrow(/another live writer has held the lock .* for 0.05 s/)
  holder.child.kill('SIGKILL')
  await holder.exit
  await run.finish()
  await ledger.close()
  expect(typesOf(path, 'run/patient')).toEqual(['run.started', 'metric', 'run.finished'])
})

test('case 7: eight processes make one ledger and record while verify runs', async () => {
  const path = join(scratch(), 'new')
  const body = `const run = await ledger.startRun('same')
    for (let step = 0; step < 60; step++) { await run.act(step, () => step); run.metric({ step }) }
    await run.finish(); await ledger.close()`
  let running = 8
  const exits = range(8).map(() => script(path, body).exit.finally(() => running--))
  const statuses = new Set<string>()
  while (running > 0) {
    if (fs.existsSync(path)) statuses.add((await verify({ ledger: path })).status)
    await new Promise((resolve) => setTimeout(resolve, 20))
  }
  expect((await Promise.all(exits)).map(({ status, stderr }) => [status, stderr])).toEqual(
    Array(8).fill([0, '']),
  )
  expect([...statuses]).toEqual(['intact'])
  expect([...rawRuns(path).values()].map((events) => events.length)).toEqual(Array(8).fill(182))
})

test('case 9: odd names, and a clone with autocrlf, still verify', async (context) => {
  const reason = lackingGit()
  context.skip(reason !== undefined, reason)
  const [project, clone] = [scratch({ '.gitignore': '*.jsonl\nlog/\n' }), scratch()]
  const ledger = await openLedger(join(project, '.antelog'))
  const names = ['a/b:c', '..', '实验', 'x@1', 'line\n\x1b[2J']
  for (const name of names) await (await ledger.startRun(name)).finish()
  await ledger.close()
  const git = (...args) =>
    execFileSync(
      'git',
      ['-c', 'core.autocrlf=true', '-c', 'user.name=t', '-c', 'user.email=t@example.org', ...args],
      { cwd: project, stdio: 'pipe' },
    )
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'ledger'], ['clone', '.', clone]]) git(...args)
  expect(readFileSync(join(clone, '.gitignore'), 'utf8')).toContain('\r\n')
  expect(fs.readdirSync(join(clone, '.antelog')).sort()).toEqual([
    '.gitattributes',
    '.gitignore',
    'checkpoint',
    'log',
  ])
  expect((await antelog(['verify'], { cwd: clone })).status).toBe(0)
  expect((await antelog(['ls', '--json'], { cwd: clone })).json.runs.map(({ stream }) => stream)).toEqual(
    names.map((name) => `run/${name}`),
  )
  expect((await antelog(['ls'], { cwd: clone })).stdout).toContain('run/line\\n\\u001b[2J')
})

test.each([
  [
    'is neither a ledger nor an empty folder',
    () => [scratch({ 'notes.txt': '' }), process.env.ANTELOG_KEY_FILE],
  ],
  ['lies inside the ledger', (path = scratch()) => [path, join(path, 'key.pem')]],
  [
    'cannot be read as an Ed25519 private key',
    () => [scratch(), join(scratch({ 'key.pem': 'junk' }), 'key.pem')],
  ],
  [
    'your key is not admitted',
    async (path = scratch()) => [
      await (await openLedger(path)).close().then(() => path),
      join(scratch(), 'key.pem'),
    ],
  ],
])('opening is refused: %s', async (message, arrange) => {
  const [path, keyFile] = await arrange()
  const own = process.env.ANTELOG_KEY_FILE
  process.env.ANTELOG_KEY_FILE = keyFile
  await expect(openLedger(path).finally(() => (process.env.ANTELOG_KEY_FILE = own))).rejects.toThrow(message)
})
