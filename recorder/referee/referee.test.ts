import { once } from 'node:events'
import { appendFileSync, readdirSync, rmSync, statSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { afterEach, describe, expect, test, vi } from 'vitest'
import {
  audit,
  freeze,
  openReceipts,
  publicKey,
  replay,
  runStudy,
  verify,
  verifyReceipt,
} from '../../index.ts'
import { copyOf, says } from '../../testing/answered.ts'
import { antelog, COMMAND, start } from '../../testing/command.ts'
import { rawEvents, rawRuns } from '../../testing/events.ts'
import { BISECT, freezeRefereed } from '../../testing/refereed.ts'
import { scratch } from '../../testing/scratch.ts'
import { studyFile } from '../../testing/studies.ts'

const CLAIM = `claims: { finds: { test: 'mean(found) >= 0', requires: ['sealed', 'blind', 'refereed'] } }`
const servers = []
afterEach(async () => {
  vi.unstubAllEnvs()
  for (const server of servers.splice(0)) await server.close()
})

async function serve(trial, options?) {
  servers.push(await trial.serve(options))
  return servers.at(-1)
}
const stop = () => servers.pop().close()
const run = ({ file, ledger, referee }, refereeUrl) =>
  runStudy(file, { ledger, referee, refereeUrl, workers: 1 })
const ofType = (ledger, wanted) => [...rawEvents(ledger)].filter(({ type }) => type === wanted)

/** Stands between author and referee. `meddle` may change a reply, or lose it by returning nothing. */
async function relay(url, meddle) {
  const server = createServer(async (request, response) => {
    const body = await text(request)
    const answer = await fetch(url + request.url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
    })
    const reply = meddle(await answer.json(), JSON.parse(body))
    if (reply) response.writeHead(answer.status).end(JSON.stringify(reply))
    else response.destroy()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  servers.unshift({ close: () => server.close().closeAllConnections() })
  return `http://127.0.0.1:${server.address().port}`
}

test('a referee in another process holds the worlds, and a reader who trusts it sees the claim supported', async () => {
  const { ledger, referee, keyFile } = await freezeRefereed(
    BISECT,
    `seeds: [1, 2, 3], arms: ['a', 'b'], ${CLAIM}`,
  )
  const env = { ANTELOG_KEY_FILE: keyFile }
  const args = ['referee', 'trial', '--ledger', copyOf(ledger)]
  expect(await antelog(args, { env })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--allow-code'),
  })
  const { child, exit } = start(process.execPath, [COMMAND, ...args, '--allow-code'], { env })
  servers.push({ close: () => child.kill() })
  const url = (await once(child.stdout, 'data'))[0].trim()
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/)

  expect((await antelog(['run', 'trial', '--ledger', ledger])).stderr).toContain('--referee-url')
  expect((await antelog(['run', 'trial', '--ledger', ledger, '--referee-url', url])).status).toBe(0)
  child.kill()
  expect((await exit).stderr).toContain('the seeds are revealed')

  const trusting = await antelog(['audit', ledger, '--referee', referee, '--json'])
  expect(trusting.status).toBe(0)
  expect(trusting.json.studies[0]).toMatchObject({
    results: { verdicts: [{ verdict: 'supported' }] },
    replay: { verdict: 'identical' },
    blindReplay: { verdict: 'blind' },
  })
  expect(says(trusting.json.shown, 'refereed')[0]).toContain(
    `each of ${ofType(ledger, 'receipt').length} answers`,
  )

  const doubting = await audit({ ledger, workers: 1 })
  expect(doubting.studies[0].results.verdicts[0]).toMatchObject({
    verdict: 'conditional',
    cause: expect.stringMatching(/refereed$/),
  })
  expect(says(doubting.shown, 'refereed')).toEqual([])
  expect(await antelog(['verify', ledger, '--referee', publicKey()])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('no study of this ledger names the referee'),
  })

  const [{ data: revealed }] = ofType(ledger, 'referee.revealed')
  for (const [stream, events] of rawRuns(ledger)) {
    // The world had the secret seed, and its metrics, which tell its secret, came after the last commit.
    const told = events.findIndex(({ data }) => data.values?.secret !== undefined)
    expect(events[told].data.values.seed).toBe(revealed.seeds[stream.split('/').at(-1)])
    expect(told).toBeGreaterThan(events.findLastIndex(({ type }) => type === 'receipt'))
    expect(JSON.stringify(events)).not.toContain('"sig"')
  }

  const receipts = await openReceipts(ledger)
  for (const { stream, rev } of ofType(ledger, 'receipt')) {
    const report = verifyReceipt(receipts.make(`${stream}@${rev}`), { referee })
    expect(report.events.map(({ type }) => type)).toEqual([
      'ledger.created',
      'commit',
      'seal',
      'attestation',
      'receipt',
    ])
    expect(report.shown.map(({ evidence }) => evidence)).toEqual(['included', 'sealed', 'refereed'])
  }
  expect(() => verifyReceipt(receipts.make('run/trial/a/1@3'), { referee: publicKey() })).toThrow(
    'no answer that the referee',
  )
  receipts.close()
})

describe('an author who rewinds', () => {
  const GAMBLE = `
    if (process.env.PAD) run.metric({ pad: 1 })
    await run.world(hidden).act(Number(process.env.GUESS))`

  test.each([
    ['another commit', { GUESS: '2' }, 'run/trial/a/1@2'],
    ['a commit moved to another rev', { GUESS: '2', PAD: '1' }, 'run/trial/a/1@1'],
  ])('is refused %s, also after a restart', async (_name, second, event) => {
    const trial = await freezeRefereed(GAMBLE, 'seeds: [1, 2]')
    const [before, again] = [copyOf(trial.ledger), copyOf(trial.ledger)]
    const { url } = await serve(trial)
    vi.stubEnv('GUESS', '1')
    const peek = await relay(url, (reply) => !reply.answer && reply)
    await expect(run(trial, peek)).rejects.toThrow('gave no answer')

    for (const [name, value] of Object.entries(second)) vi.stubEnv(name, value)
    const refusal = new RegExp(`${event} is refused: .* cannot be rewound`)
    await expect(run({ ...trial, ledger: before }, url)).rejects.toThrow(refusal)
    await stop()
    await expect(run({ ...trial, ledger: again }, (await serve(trial)).url)).rejects.toThrow(refusal)
    expect(ofType(again, 'receipt')).toEqual([])
  })

  test('is refused once the seeds are revealed', async () => {
    const trial = await freezeRefereed(GAMBLE)
    const before = copyOf(trial.ledger)
    const { url } = await serve(trial)
    vi.stubEnv('GUESS', '1')
    await run(trial, url)
    vi.stubEnv('GUESS', '2')
    await expect(run({ ...trial, ledger: before }, url)).rejects.toThrow('cannot be rewound')
  })
})

test('a lost reply and a restart lose nothing, and the seeds stay secret meanwhile', async () => {
  const trial = await freezeRefereed(
    `await run.episode({ n: 1 }, () => run.world(hidden).act(-1)); await run.world(hidden).act(-1)`,
  )
  const { ledger, referee } = trial
  const first = await serve(trial)
  let addressed
  const lossy = await relay(first.url, (reply, { origin, freeze }) => {
    addressed = { origin, freeze }
    return reply.number !== 1 && reply
  })
  await expect(run(trial, lossy)).rejects.toThrow('Nothing is lost')
  const early = await fetch(`${first.url}/revelation`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(addressed),
  })
  expect((await early.json()).error.message).toContain('has not been shown the end')
  expect(says((await verify({ ledger, referee })).notShown, 'refereed')[0]).toContain(
    'has not signed an outcome',
  )
  expect((await replay('trial', { ledger })).replays[0].verdict).toBe('nothing to replay')

  await expect(trial.serve()).rejects.toMatchObject({ code: 'busy' })
  await stop()
  expect(statSync(join(first.records, 'secret.json')).mode & 0o077).toBe(0)
  const steps = readdirSync(first.records).find((name) => name.endsWith('.jsonl'))
  appendFileSync(join(first.records, steps), `{"step":{"stream":"${'torn'.repeat(2000)}`)
  await run(trial, (await serve(trial)).url)
  expect(ofType(ledger, 'attestation')).toHaveLength(2)
  const report = await audit({ ledger, referee, workers: 1 })
  expect(report).toMatchObject({ status: 'passed', verification: { uncertainActions: 0 } })
  expect(says(report.shown, 'refereed')).toHaveLength(1)
})

test('a referee that has lost its records, or whose reply was changed, is not believed', async () => {
  const trial = await freezeRefereed()
  const { url, records } = await serve(trial)
  const forged = await relay(url, (reply) =>
    reply.answer ? { ...reply, answer: { text: '{"consequence":7,"of":2}', blobs: [] } } : reply,
  )
  await expect(run(trial, forged)).rejects.toThrow('its attestation is not signed')
  await stop()
  rmSync(records, { recursive: true })
  await expect(run(trial, (await serve(trial)).url)).rejects.toThrow('has drawn other seeds')
  expect(ofType(trial.ledger, 'receipt')).toEqual([])
})

test('it serves only its own ledger and study, and only what is sealed', async () => {
  const trial = await freezeRefereed()
  const { url } = await serve(trial)
  const elsewhere = { ...trial, ledger: join(scratch(), '.antelog') }
  await expect(run(elsewhere, url)).rejects.toThrow('serves the ledger')
  expect((await serve(trial, { ledger: elsewhere.ledger })).otherLedgers).toBe(1)
  const changed = { ...trial, file: studyFile('', 'worlds: { hidden() {} }') }
  await expect(run(changed, url)).rejects.toThrow('serves trial alone')

  let request
  const recording = await relay(url, (reply, sent) => {
    request = sent
    return !reply.answer && reply
  })
  await expect(run(trial, recording)).rejects.toThrow('gave no answer')
  const send = async (body, type = 'application/json') =>
    (await fetch(`${url}/run`, { method: 'POST', headers: { 'content-type': type }, body })).json()
  expect(await send(JSON.stringify(request))).toHaveProperty('sig')
  const unsealed = request.lines.map((line) => line.replace('"action":499', '"action":1'))
  for (const [body, cause] of [
    [{ ...request, lines: unsealed }, 'only what is sealed'],
    [
      { ...request, receipt: { ...request.receipt, events: request.receipt.events.slice(0, 1) } },
      'only what is sealed',
    ],
    [{ ...request, receipt: undefined }, 'wrong receipt'],
    [{ ...request, stream: 'run/other' }, 'not a run of trial'],
    [{ ...request, from: 9 }, 'were not shown'],
    [{ ...request, want: 'close', world: 0 }, 'no world was opened'],
  ])
    expect((await send(JSON.stringify(body))).error.message).toContain(cause)
  expect((await send('{"origin"')).error.message).toContain('not JSON')
  expect((await send(JSON.stringify(request), 'text/plain')).error.message).toContain('application/json')
})

test("it must hold the key that the plan names, which is not a writer's", async () => {
  const trial = await freezeRefereed()
  await expect(trial.serve({ keyFile: undefined })).rejects.toThrow('is not the key at')
  const ledger = join(scratch(), '.antelog')
  await freeze(trial.file, { ledger, referee: publicKey() })
  await expect(trial.serve({ ledger, keyFile: undefined })).rejects.toThrow('cannot be its referee')
  await expect(freeze(studyFile(''), { ledger, referee: trial.referee })).rejects.toThrow('it lists none')
})

test('blobs, errors, costs and calls at once replay just as the referee gave them', async () => {
  const trial = await freezeRefereed(
    `const world = run.world(hidden, { args: blob('key') })
    const [echo] = await Promise.all([world.act(blob('ping')), world.act('fail').catch(() => {}), world.observe()])
    run.metric({ echo: new TextDecoder().decode(echo.bytes()) })
    for (const refused of [() => world.save(), () => run.world(() => ({}))])
      try { refused() } catch (error) { run.metric({ refusal: error.message }) }
    await run.act('outside', () => 1)`,
    '',
    `const hidden = ({ args, annotate }) => ({
      observe: () => Float32Array.of(NaN),
      step(action) {
        if (action === 'fail') throw new RangeError('no');
        annotate({ cost: { fuel: 2 } });
        return blob(Uint8Array.of(...args.bytes(), ...action.bytes()));
      },
    });`,
  )
  const { ledger, referee } = trial
  expect((await run(trial, (await serve(trial)).url)).runs.completed).toBe(1)
  expect(ofType(ledger, 'metric').map(({ data }) => data.values)).toEqual([
    { echo: 'keyping' },
    { refusal: expect.stringContaining('cannot be saved') },
    { refusal: expect.stringContaining('`worlds`') },
  ])
  const report = await audit({ ledger, referee, workers: 1 })
  expect(report.status).toBe('passed')
  expect(says(report.notShown, 'refereed')).toEqual(['trial: 1 of 4 answers did not come from the referee'])
})
