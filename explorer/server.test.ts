// The two commands and the server's guards, with no browser.

import { existsSync, readFileSync, rmSync } from 'node:fs'
import { get } from 'node:http'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { beforeAll, expect, test } from 'vitest'
import { verify } from '../index.ts'
import { eventually, type Server, serve } from '../testing/browser.ts'
import { antelog, LIBRARY, start } from '../testing/command.ts'
import { scratch } from '../testing/scratch.ts'
import { logFile, recordRun, tamper } from '../testing/small-ledgers.ts'
import { recordTrial } from '../testing/studies.ts'
import { TOKEN_HEADER } from './protocol.ts'

let ledger: string
let server: Server

const ask = async (path: string, { origin } = server) => (await fetch(`${origin}/api/${path}`)).json()

function statusWith(headers: Record<string, string>, path = '/api/studies'): Promise<number | undefined> {
  return new Promise((resolve, reject) =>
    get(server.origin + path, { headers }, (response) => resolve(response.resume().statusCode)).on(
      'error',
      reject,
    ),
  )
}

beforeAll(async () => {
  ledger = await recordRun('big', (run) => {
    for (let index = 0; index < 5; index++) run.output(`text${index}`, 'x'.repeat(900_000))
    let parent = run.candidate(0)
    for (let index = 1; index < 400; index++) parent = run.candidate(index, { parents: [parent] })
  })
  server = await serve(ledger)
})

test.each([
  [{}, 200],
  [{ host: 'localhost:1234', origin: 'http://localhost:1234' }, 200],
  [{ host: 'rebound.example' }, 403],
  [{ host: '127.0.0.1.rebound.example' }, 403],
  [{ origin: 'https://other.example' }, 403],
  [{ origin: 'null' }, 403],
  [{ 'sec-fetch-site': 'cross-site' }, 403],
])('a request with the headers %j gets %i', async (headers, status) =>
  expect(await statusWith(headers)).toBe(status),
)

test.each(['/', '/api/studies', '/api/absent'])('no other page may frame or embed %s', async (path) =>
  expect(Object.fromEntries((await fetch(server.origin + path)).headers)).toMatchObject({
    'x-frame-options': 'DENY',
    'cross-origin-resource-policy': 'same-origin',
  }),
)

test('it listens on loopback, and a taken port is a clear error', async () => {
  const { hostname, port } = new URL(server.url)
  expect(hostname).toBe('127.0.0.1')
  const { status, stderr } = await antelog(['ui', ledger, '--port', port])
  expect([status, stderr]).toEqual([2, expect.stringContaining('Choose another with --port')])
})

test.each([
  ['constructor', 'not-found'],
  ['run', 'not-found'],
  ['run?a=run/absent', 'not-found'],
  ['run?a=ledger', 'bad-input'],
  ['events?a=run/big&a=-1', 'bad-input'],
  ['study?a=big', 'not-found'],
])('the query %s is refused as %s', async (path, code) => expect((await ask(path)).code).toBe(code))

test('answers are bounded, however large the events or long the lineage', async () => {
  const rows = await ask('events?a=run/big&a=0')
  expect(rows.filter(({ cutFrom }) => cutFrom).map(({ rev }) => rev)).toEqual([3, 4, 5])
  expect(JSON.stringify(rows).length).toBeLessThan(2_100_000)
  const last = await ask('lineage?a=run/big&a=2')
  expect([last.total, last.pages, last.items.length, last.starts]).toEqual([400, 3, 100, [6, 156, 306]])
})

test("neither command changes the log or runs the ledger's code", async () => {
  const folder = scratch()
  const sign = join(folder, 'ran')
  const prelude = `import { writeFileSync } from 'node:fs'; if (process.env.SIGN) writeFileSync(process.env.SIGN, '')`
  const { ledger: own } = await recordTrial('run.metric({ score: 1 })', '', prelude)
  const before = readFileSync(logFile(own), 'utf8')
  process.env.SIGN = sign
  const served = await serve(own)
  await eventually(async () => (await ask('status', served)).check?.status).toBe('intact')
  expect((await ask('study?a=trial', served)).runs.completed).toBe(1)
  await served.stop()
  rmSync(join(own, 'cache'), { recursive: true })
  expect((await antelog(['report', own, '-o', join(folder, 'report.html')])).status).toBe(0)
  expect(existsSync(join(own, 'cache'))).toBe(false)
  expect([existsSync(sign), readFileSync(logFile(own), 'utf8')]).toEqual([false, before])
  await antelog(['replay', '--ledger', own])
  expect(existsSync(sign)).toBe(true)
  delete process.env.SIGN
})

test('case 7: eight processes record while the explorer reads and verifies', async () => {
  const shared = await recordRun('first', () => {})
  const served = await serve(shared)
  const source = `import { openLedger } from '${LIBRARY}'
    const run = await (await openLedger(${JSON.stringify(shared)})).startRun('same')
    for (let step = 0; step < 30; step++) await run.act(step, () => step)
    await run.finish()`
  let running = 8
  const exits = Array.from({ length: running }, () =>
    start(process.execPath, ['--input-type=module', '-e', source]).exit.finally(() => running--),
  )
  while (running > 0) {
    const [status, runs] = [await ask('status', served), await ask('exploratory?a=0', served)]
    expect(status.code ?? status.check?.fault ?? status.check?.cause ?? runs.code).toBeUndefined()
    await setTimeout(50)
  }
  expect((await Promise.all(exits)).map(({ status, stderr }) => [status, stderr])).toEqual(
    Array(8).fill([0, '']),
  )
  await eventually(async () => (await ask('exploratory?a=0', served)).total).toBe(9)
  expect(await verify({ ledger: shared })).toMatchObject({ status: 'intact', answers: { total: 240 } })
})

test('no report is written of a damaged ledger, or over a file that is no page', async () => {
  const damaged = await recordRun('once', (run) => run.metric({ score: 111 }))
  const folder = scratch({ 'study.ts': 'kept' })
  const reportTo = async (name: string) =>
    (await antelog(['report', damaged, '-o', join(folder, name)])).status
  expect([await reportTo('study.ts'), await reportTo('absent/report.html')]).toEqual([2, 2])
  tamper(damaged, '"score":111', '"score":999')
  expect(await reportTo('report.html')).toBe(1)
  expect([readFileSync(join(folder, 'study.ts'), 'utf8'), existsSync(join(folder, 'report.html'))]).toEqual([
    'kept',
    false,
  ])
})

test('a bundle is shown, checked against a kept checkpoint and reported, but takes no review', async () => {
  const small = await recordRun('once', (run) => run.metric({ score: 1 }))
  const folder = scratch({ kept: (await antelog(['checkpoint', '--ledger', small])).stdout })
  const bundle = join(folder, 'bundle.zip')
  await antelog(['bundle', '-o', bundle, '--ledger', small])
  const served = await serve(bundle, '--checkpoint', join(folder, 'kept'))
  await eventually(async () =>
    (await ask('status', served)).check?.shown.map(({ evidence }) => evidence),
  ).toContain('anchored')
  expect((await ask('run?a=run/once', served)).metrics.score.value).toBe(1)
  const refused = await fetch(`${served.origin}/review/start`, {
    method: 'POST',
    headers: { [TOKEN_HEADER]: new URL(served.url).searchParams.get('token')! },
    body: readFileSync(new URL('../experiments/steering/earth-crops.png', import.meta.url)),
  })
  expect((await refused.json()).message).toMatch(/bundle/)
  expect((await antelog(['report', bundle, '-o', join(folder, 'report.html'), '--json'])).json.runs).toEqual({
    held: 1,
    total: 1,
  })
})

test('two comparisons that read alike each lead to their own events', async () => {
  const { ledger: own } = await recordTrial(
    'run.metric({ score: 1 })',
    `arms: ['a', 'b'], seeds: [1, 2],
    claims: { both: 'all(score > 0 by seed)[arm=a] and all(score > 0 by seed)[arm=b]' }`,
  )
  const served = await serve(own)
  const behind = async (figure: string) =>
    (await ask(`sources?a=trial&a=${figure}&a=0`, served)).items.map(({ event }) => event)
  expect(await behind('test.0.0')).toEqual(['run/trial/a/1@1', 'run/trial/a/2@1'])
  expect(await behind('test.0.1.1')).toEqual(['run/trial/b/2@1'])
  expect((await ask('sources?a=trial&a=test.0.2&a=0', served)).code).toBe('not-found')
})
