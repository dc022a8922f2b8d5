// What a stranger may hand to a reader: no crash, no hang, no false pass.
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import canonicalize from 'canonicalize'
import { beforeAll, expect, test, vi } from 'vitest'
import { decodeValue } from '../../events/decode.ts'
import { encodeValue } from '../../events/encode.ts'
import { blob, bundle, digest, openReceipts, shaped, verify, verifyReceipt } from '../../index.ts'
import { findCheckpoint } from '../../ledger/handed.ts'
import { formatCheckpoint, isSigned, parseCheckpoint } from '../../ledger/note.ts'
import { LedgerReader } from '../../ledger/reader.ts'
import { withStore } from '../../ledger/stores/open.ts'
import { copyOf, recordAnswers } from '../answered.ts'
import { FIRST_SEGMENT, rawLines } from '../events.ts'
import { forge, unsealed } from '../forge.ts'
import { scratch } from '../scratch.ts'
import { recordTrial } from '../studies.ts'
import { checkNoCrash, fuzz, Garbler, unlessRefused } from './garble.ts'

vi.mock('../../ledger/sleep.ts', () => ({ sleep() {} }))

let [ledger, checkpoint] = ['', '']

beforeAll(async () => {
  ;({ ledger, checkpoint } = await recordAnswers())
})

async function passes(path: string): Promise<boolean> {
  const found = await unlessRefused(() => verify({ ledger: path }))
  checkNoCrash(found?.fault?.message)
  return found !== undefined && found.status !== 'damaged'
}

test('a log passes only with all its sealed bytes as they were', async () => {
  const [copy, log] = [copyOf(ledger), readFileSync(join(ledger, FIRST_SEGMENT))]
  await fuzz(
    'logs',
    0.3,
    (garble) => garble.bytes(log),
    async (changed) => {
      writeFileSync(join(copy, FIRST_SEGMENT), changed)
      const isPassed = await passes(copy)
      if (isPassed) expect(changed.subarray(0, log.length)).toEqual(log)
      return isPassed
    },
  )
})

test("lines that the key's holder has changed and sealed again pass only in canonical form", async () => {
  const plan = `seeds: { train: [1], test: [2] }, heldOut: ['test'], budget: { actions: 2 },
    phases: { train: {}, test: { inputs: { model: { phase: 'train', match: ['arm'] } } } },
    gates: { main: 'gain > 0' }, claims: { good: 'min(score[phase=test]) > 0' },
    tolerances: { score: { absolute: 1, relative: 1 } }, tables: { all: { by: ['arm'], columns: { score: 'mean(score)' } } }`
  const body = `
    await run.episode({ level: 1 }, async () => {
      const world = run.world(({ metric }) => ({ step() { metric({ score: 1 }); return NaN }, save: () => 1 }))
      await world.act(1n, { reserve: { tokens: 1 } })
      world.save()
    }, { cap: { tokens: 2 } })
    const root = run.candidate('root')
    run.judge(run.candidate('better', { parents: [root] }), [run.metric({ gain: 1 }, { step: 0 })])
    run.rollback(root)
    run.charge({ tokens: 1 })
    run.output('model', blob('weights'))`
  const honest = (await recordTrial(body, plan)).ledger
  const events = unsealed(honest)
  const change = (garble: Garbler) => {
    // The plan is the largest event by far.
    const at = garble.random(3) ? garble.random(events.length - 1) : 0
    const { data, type } = garble.pick([events[at], events[at], events[at], garble.pick(events)])
    return {
      at,
      event: garble.random(4) ? { type, data: garble.json(data) } : undefined,
      seed: garble.random(1e9),
    }
  }
  await fuzz('sealed lines', 0.3, change, async ({ at, event, seed }) => {
    const spell = (line: string) => new Garbler(`${seed}`).text(line)
    // Without its conclusion, a study passes wherever the changed event is allowed.
    const changed = events
      .with(at, { ...events[at], ...(event ?? { spell }) })
      .slice(0, at + 1 + (seed % events.length))
    const forged = forge(changed, { blobsFrom: honest, mend: false })
    const isPassed = await passes(forged)
    if (isPassed) for (const line of rawLines(forged)) expect(canonicalize(JSON.parse(line))).toBe(line)
    rmSync(forged, { recursive: true })
    return isPassed
  })
})

test('a tagged value that is read has just that one spelling', async () => {
  const values = [
    Number.NaN,
    -0,
    -5n,
    Float32Array.of(1, Number.NaN),
    shaped(Int16Array.of(1, 2), [2, 1]),
    { $a: 1 },
  ]
  const tagged = JSON.parse(encodeValue([...values, blob('text'), digest(1)]))
  await fuzz(
    'tagged values',
    3,
    (garble) => canonicalize([garble.json(garble.pick(tagged))])!,
    async (text) => {
      const value = await unlessRefused(() => decodeValue(text))
      if (value) expect(encodeValue(value)).toBe(text)
      return value
    },
  )
})

test('a checkpoint that is read and signed is the one that was handed out', async () => {
  const { chain } = await withStore(ledger, (store) => LedgerReader.open(store))
  await fuzz(
    'checkpoints',
    2,
    (garble) => garble.text(checkpoint),
    async (text) => {
      const exact = parseCheckpoint(text)
      if (exact && exact.origin === chain.origin && isSigned(chain, exact)) expect(text).toBe(checkpoint)
      const found = await unlessRefused(() => findCheckpoint(text))
      const isAccepted = found?.origin === chain.origin && isSigned(chain, found)
      if (isAccepted) expect(formatCheckpoint(found)).toBe(checkpoint)
      return isAccepted
    },
  )
})

test('a receipt file that holds proves only lines of the ledger', async () => {
  const receipts = await openReceipts(ledger)
  const file = receipts.make('run/tuning@4')
  receipts.close()
  const lines = [...rawLines(ledger)]
  await fuzz(
    'receipt files',
    1,
    (garble) => garble.message(file),
    async (text) => {
      const checked = await unlessRefused(() => verifyReceipt(text))
      for (const { position, name: _name, hash: _hash, ...event } of checked?.events ?? [])
        expect(canonicalize(event)).toBe(lines[position])
      if (checked) expect(formatCheckpoint(checked.checkpoint)).toBe(checkpoint)
      return checked
    },
  )
})

test('a bundle passes only with the log that was packed', async () => {
  const { path } = await bundle(join(scratch(), 'sent.zip'), { ledger })
  const zip = readFileSync(path)
  const flip = (garble: Garbler) => ({ at: garble.random(zip.length - 1), bit: garble.random(7) })
  await fuzz('bundles', 0.008, flip, async ({ at, bit }) => {
    writeFileSync(path, zip.with(at, zip[at] ^ (1 << bit)))
    if (!(await passes(path))) return false
    const log = await withStore(path, (store) => store.read({ position: 0, offset: 0 }, 1e6))
    expect(log).toEqual(readFileSync(join(ledger, FIRST_SEGMENT)))
    return true
  })
})
