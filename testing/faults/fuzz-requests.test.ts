// What an author may hand to the recorder or to a referee: no crash, no hang, and no ledger that fails verify.
import { writeFileSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import canonicalize from 'canonicalize'
import * as E from 'fp-ts/lib/Either.js'
import { expect, onTestFinished, test, vi } from 'vitest'
import yaml from 'yaml'
import { datasetOf, evaluate } from '../../domain/expression/evaluate.ts'
import { parseExpression, parseSelector } from '../../domain/expression/parse.ts'
import { DataChecker } from '../../events/check-data.ts'
import { encodeValue } from '../../events/encode.ts'
import { hashLine } from '../../events/hash.ts'
import { openLedger, runStudy, verify } from '../../index.ts'
import type { OpenLedger } from '../../recorder/ledger.ts'
import { hostOf } from '../../recorder/pipe/ledger-host.ts'
import { PipeServer } from '../../recorder/pipe/server.ts'
import { prepareStudy } from '../../recorder/prepare.ts'
import { HostedRun } from '../../recorder/referee/hosted-run.ts'
import { pack, type Step } from '../../recorder/referee/protocol.ts'
import { Referee } from '../../recorder/referee/referee.ts'
import { freezeRefereed } from '../refereed.ts'
import { scratch } from '../scratch.ts'
import { checkNoCrash, fuzz, type Garbler, unlessRefused } from './garble.ts'

const EXPRESSIONS = [
  'lower(0.95, mean(score[arm=a] - score[arm=b])) > 0 and not all(cost <= 2)',
  'atLeast(2, mean(`odd name`[condition=x|y] ?? 0) / -3 >= 1e-3 by seed) or count(score > 1) != 0',
  'max(score[arm!=a, phase=test]) < 5',
]

test('a plan is refused with a cause, or freezes as what a reader accepts', async () => {
  const plan = {
    ...{ name: 'trial', world: 'toy', command: ['python', 'train.py'], sources: ['train.py'] },
    ...{ arms: ['a', 'b'], conditions: ['x', 'y'], privileged: ['b'], budget: { actions: 2 }, sealed: false },
    ...{
      seeds: { train: '0..2', test: [7, '8..9'] },
      heldOut: ['test'],
      params: { rate: 0.1 },
      limits: ['few'],
    },
    phases: { train: { firstSeeds: 2 }, test: { inputs: { model: { phase: 'train', match: ['arm'] } } } },
    gates: { main: 'gain > 0' },
    tolerances: { score: { absolute: 1, relative: 1 } },
    claims: { good: EXPRESSIONS[2], better: { test: 'claim.good', requires: ['blind'], says: 'So' } },
    tables: { all: { by: ['arm'], where: 'phase=test', columns: { score: 'mean(score)' } } },
    quick: { params: { rate: 1 }, seeds: { train: [3, 4], test: [5] } },
  }
  const file = join(scratch({ 'train.py': '', 'plan.yaml': yaml.stringify(plan) }), 'plan.yaml')
  await prepareStudy(file)
  const change = (garble: Garbler) => ({
    text: garble.random(2) ? garble.message(plan) : garble.text(yaml.stringify(plan)),
    quick: garble.random(3) === 0,
  })
  await fuzz('plans', 0.3, change, async ({ text, quick }) => {
    writeFileSync(file, text)
    const frozen = await unlessRefused(() => prepareStudy(file, { quick }))
    const bytes = frozen && Buffer.from(encodeValue(frozen))
    if (bytes) new DataChecker(bytes).check('study.frozen', 0, bytes.length)
    return frozen
  })
})

test('an expression is refused with a cause, or can be evaluated', async () => {
  const rows = ['a', 'b'].flatMap((arm) =>
    ['1', '2'].map((seed) => ({
      labels: { arm, seed, phase: 'test' },
      values: new Map([['score', Number(seed)]]),
    })),
  )
  await fuzz(
    'expressions',
    3,
    (garble) => garble.text(garble.pick(EXPRESSIONS)),
    async (text) => {
      const parsed = parseExpression(text)
      for (const one of [parsed, parseSelector(text.slice(text.indexOf('[') + 1, text.indexOf(']')))])
        if (E.isLeft(one)) checkNoCrash(one.left)
      if (E.isRight(parsed)) evaluate(parsed.right, datasetOf(rows))
      return E.isRight(parsed)
    },
  )
})

test('whatever comes down the pipe is answered, and the ledger still verifies', async () => {
  const path = scratch()
  const ledger = (await openLedger(path)) as OpenLedger
  const server = new PipeServer(hostOf(ledger, path))
  await server.listen()
  onTestFinished(() => server.remove())
  const error = { name: 'Error', message: 'no' }
  const sessionOf = (run: string) =>
    [
      { call: 'candidate', value: 1, parents: [], lineage: 'main' },
      { call: 'metric', values: { loss: { $num: 'NaN' } }, step: 1, site: 'a.py:1' },
      { call: 'world', name: 'toy', args: { size: 1 } },
      { call: 'episode.start', labels: { level: 1 }, cap: { actions: 5 } },
      { call: 'step', world: 3, action: 1, state: { $digestOf: [1] }, reserve: { tokens: 1 } },
      {
        call: 'receipt',
        world: 3,
        consequence: 1,
        cost: { tokens: 2 },
        executed: 1,
        privileged: true,
        error,
      },
      { call: 'episode.finish', error },
      { call: 'promote', candidate: `${run}@1`, evidence: [1], reason: 'better' },
      { call: 'rollback', to: `${run}@1`, reason: 'worse' },
      { call: 'return', total: 1.5, length: 3, env: 0 },
      { call: 'charge', cost: { tokens: 1 } },
      { call: 'output', name: 'model', value: { $array: { data: 'AQI=', shape: [2], type: 'uint8' } } },
      { call: 'remaining', unit: 'tokens' },
      { call: 'describe', files: ['a.py'], versions: { python: '3' } },
      { call: 'act', action: 1, reserve: { tokens: 1 } },
      { call: 'start', name: 'other', labels: { rate: 1 }, protocol: 1, ledger: path },
      { call: 'finish', error, stopped: true },
    ].map((request, id) => ({ ...request, id, run }))

  /** Sends each line, and waits for the reply to a line after it. Gives the refusals. */
  async function converse(name: string, linesOf: (run: string) => string[]): Promise<string[]> {
    const socket = connect(server.path).on('error', () => {})
    const replies = createInterface(socket)
      .on('error', () => {})
      [Symbol.asyncIterator]()
    const refusals: string[] = []
    socket.write(`${JSON.stringify({ call: 'start', id: 0, name })}\n`)
    for (const line of linesOf(JSON.parse((await replies.next()).value).result.run)) {
      socket.write(`${line}\n{"call":"describe","id":"mark"}\n`)
      for (let reply: any; reply?.id !== 'mark';) {
        const { done, value } = await replies.next().catch(() => ({ done: true, value: '' }))
        if (done) return refusals
        reply = JSON.parse(value)
        if (reply.error) refusals.push(reply.error.message)
      }
    }
    socket.destroy()
    return refusals
  }

  expect(await converse('honest', (run) => sessionOf(run).map((one) => JSON.stringify(one)))).toEqual([])
  let count = 0
  const change = (garble: Garbler) => {
    const name = `run-${count++}`
    const session = sessionOf(`run/${name}`)
    const at = garble.random(session.length - 1)
    return { line: garble.message(session[at]), at, name }
  }
  await fuzz('sessions of the pipe', 0.2, change, async ({ name, at, line }) => {
    const refusals = await converse(name, (run) =>
      sessionOf(run)
        .map((one) => JSON.stringify(one))
        .with(at, line),
    )
    for (const message of refusals) checkNoCrash(message)
    return refusals.length === 0
  })
  await ledger.close()
  expect(await verify({ ledger: path, workers: 1 })).toMatchObject({ fault: undefined, status: 'intact' })
})

test('a referee signs nothing for a changed request that it had not signed before', async () => {
  const { file, ledger, referee, serve } = await freezeRefereed()
  const server = await serve()
  onTestFinished(() => server.close())
  const handle = vi.spyOn(Referee.prototype, 'handle')
  await runStudy(file, { ledger, referee, refereeUrl: server.url, workers: 1 })
  const requests = [...handle.mock.calls]
  const replies = handle.mock.settledResults.map(({ value }) => JSON.stringify(value))
  handle.mockRestore()
  const change = (garble: Garbler) => {
    const [path, { receipt, ...request }] = garble.pick<any>(requests)
    // The receipt file is most of a request, and is fuzzed by itself.
    return {
      path,
      body: garble.random(3)
        ? JSON.stringify({ ...garble.json(request), receipt })
        : garble.message({ ...request, receipt }),
    }
  }
  await fuzz('requests to the referee', 0.2, change, async ({ path, body }) => {
    const headers = { 'content-type': 'application/json' }
    const response = await fetch(server.url + path, { method: 'POST', headers, body })
    const reply = await response.text()
    checkNoCrash(reply)
    if (!response.ok) expect(response.status, reply).toBe(400)
    else expect([...replies, '{}']).toContain(reply)
    return response.ok
  })
})

test('a referee refuses or takes any event that an author has sealed', async () => {
  const [stream, freeze] = ['run/trial/a/1', 'f'.repeat(64)]
  const steps: { type: string; data: object; want: Step['want'] }[] = [
    { type: 'run.started', data: {}, want: 'nothing' },
    { type: 'episode.started', data: { labels: {} }, want: 'nothing' },
    { type: 'world.opened', data: { name: 'hidden' }, want: 'nothing' },
    { type: 'commit', data: { action: 1, world: 2 }, want: 'answer' },
    { type: 'receipt', data: { consequence: 1, of: 3 }, want: 'close' },
    { type: 'metric', data: { values: {}, world: 2 }, want: 'nothing' },
    { type: 'run.finished', data: { status: 'completed' }, want: 'nothing' },
  ]
  const change = (garble: Garbler) => {
    const at = garble.random(steps.length - 1)
    const { type, data } = garble.pick([steps[at], garble.pick(steps)])
    return steps.with(at, {
      type,
      data: garble.json(data),
      want: garble.pick([steps[at], garble.pick(steps)]).want,
    })
  }
  const world = {
    answer: async (_type, _intent, of) => pack({ consequence: 1, of }),
    close: async () => ({ metrics: [pack(steps[5].data)] }),
  }
  await fuzz('events shown to the referee', 0.5, change, (changed) =>
    unlessRefused(async () => {
      const run = new HostedRun(stream, freeze, () => world)
      let prev = freeze
      for (const [rev, { type, data, want }] of changed.entries()) {
        const line = canonicalize({ data, prev, rev, stream, type })!
        await run.take({ stream, from: rev, lines: [line], blobs: [], want, world: 2 })
        prev = hashLine(line)
      }
      return true
    }),
  )
})
