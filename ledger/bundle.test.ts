import { execFileSync, spawnSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { beforeAll, describe, expect, test } from 'vitest'
import { ZipFile } from 'yazl'
import { blob, bundle, openLedger, openReceipts, verify, verifyReceipt } from '../index.ts'
import { copyOf, recordAnswers } from '../testing/answered.ts'
import { antelog, lacking } from '../testing/command.ts'
import { rawLines } from '../testing/events.ts'
import { scratch } from '../testing/scratch.ts'
import { recordTrial } from '../testing/studies.ts'
import { Zip } from './stores/bundle/zip.ts'

const newZip = () => join(scratch(), 'evidence.zip')
let [ledger, zip] = []

beforeAll(async () => {
  ;({ ledger } = await recordTrial('await run.world(() => ({ step: () => blob("seen") })).act(1)'))
  const open = await openLedger(ledger)
  const run = await open.startRun('long')
  for (let step = 0; step < 40; step++) run.metric({ step, noise: randomBytes(30_000).toString('hex') })
  await run.finish()
  await open.close()
  writeFileSync(join(ledger, 'key.pem'), 'a stray secret')
  zip = newZip()
  expect((await antelog(['bundle', '-o', zip, '--ledger', ledger])).status).toBe(0)
})

test('a bundle holds the log, its seal and its blobs, and nothing else of the folder', async () => {
  const names = [...new Zip(zip).entries.keys()]
  expect(names.filter((name) => !/^(log|blobs)\//.test(name))).toEqual([
    'checkpoint',
    '.gitattributes',
    '.gitignore',
  ])
  expect(names.filter((name) => name.startsWith('log/')).length).toBeGreaterThan(1)
  const again = await bundle(newZip(), { ledger: zip })
  expect(readFileSync(again.path).equals(readFileSync(zip))).toBe(true)
})

test('verify, queries and receipts take it as they take the ledger, and a writer refuses it', async () => {
  expect(await verify({ ledger: zip })).toEqual(await verify({ ledger }))
  for (const query of [
    ['show', 'trial'],
    ['metrics', 'long', '--json'],
  ]) {
    const [packed, plain] = [
      await antelog([...query, '--ledger', zip]),
      await antelog([...query, '--ledger', ledger]),
    ]
    expect([packed.status, packed.stdout]).toEqual([0, plain.stdout])
  }
  const receipts = await openReceipts(zip)
  expect(verifyReceipt(receipts.make('run/long@39')).events.at(-1).data.values.step).toBe(38)
  receipts.close()
  await expect(recordAnswers(zip)).rejects.toThrow('is a bundle, which is only read')
})

test("the audit of a stranger's bundle checks what needs no code, and then explains --allow-code", async () => {
  const env = { ANTELOG_KEY_FILE: join(scratch(), 'none.pem') }
  const wary = await antelog(['audit', zip], { env })
  expect(wary.status).toBe(2)
  expect(wary.stdout).toMatch(/INTACT.*REFUSED.*--allow-code/s)
  const allowed = await antelog(['audit', zip, '--allow-code', '--workers', '1'], { env })
  expect([allowed.status, allowed.stdout]).toEqual([0, expect.stringContaining('IDENTICAL')])
})

test('unzipped, it is a ledger that can be recorded in', async ({ skip }) => {
  const reason = lacking('unzip', spawnSync('unzip', ['-v']).status === 0)
  skip(reason !== undefined, reason)
  const folder = scratch()
  execFileSync('unzip', ['-q', zip, '-d', folder])
  expect([...rawLines(folder)]).toEqual([...rawLines(ledger)])
  await recordAnswers(folder)
  expect((await verify({ ledger: folder })).status).toBe('intact')
})

test('a broken tail is left out, and a damaged ledger or a wrong place writes nothing', async () => {
  const { ledger: small } = await recordAnswers()
  const segment = join(small, 'log/000000000000.jsonl')
  appendFileSync(segment, '{"data":')
  expect((await verify({ ledger: (await bundle(newZip(), { ledger: small })).path })).status).toBe('intact')
  const folder = scratch({ 'notes.txt': 'mine' })
  for (const [output, cause] of [
    [join(folder, 'notes.txt'), 'not a zip'],
    [join(folder, 'no/such.zip'), 'does not exist'],
    [join(small, 'log/x.zip'), 'in the ledger itself'],
  ])
    await expect(bundle(output, { ledger: small })).rejects.toThrow(cause)
  const copy = copyOf(ledger)
  const [first] = readdirSync(join(copy, 'blobs'), { recursive: true }).filter((name) => name.length > 2)
  writeFileSync(join(copy, 'blobs', first), 'changed')
  await expect(bundle(join(folder, 'x.zip'), { ledger: copy })).rejects.toThrow('was changed')
  expect(readdirSync(folder)).toEqual(['notes.txt'])
})

test('a ledger that packs too well for a reader is stored unpacked', async () => {
  const path = join(scratch(), '.antelog')
  const open = await openLedger(path)
  ;(await open.startRun('zeros')).output('zeros', blob(new Uint8Array(80 * 2 ** 20)))
  await open.close()
  const packed = await bundle(newZip(), { ledger: path })
  expect(statSync(packed.path).size).toBeGreaterThan(80 * 2 ** 20)
  expect(await verify({ ledger: packed.path })).toMatchObject({ status: 'intact', blobs: 1 })
})

describe('a zip that someone else made', () => {
  let files
  beforeAll(async () => {
    const { ledger: small } = await recordAnswers()
    files = ['log/000000000000.jsonl', 'checkpoint'].map((name) => [name, readFileSync(join(small, name))])
  })

  async function zipOf(entries, change = (bytes) => bytes) {
    const made = new ZipFile()
    for (const [name, content, options] of entries) made.addBuffer(Buffer.from(content), name, options)
    made.end()
    return join(scratch({ 'sent.zip': change(await buffer(made.outputStream)) }), 'sent.zip')
  }
  const renaming = (from, to) => (bytes) =>
    Buffer.from(bytes.toString('latin1').replaceAll(from, to), 'latin1')
  /** Changes the size that the directory declares for the first file. */
  const declaring = (size) => (bytes) => {
    bytes.writeUInt32LE(size, bytes.indexOf('PK\x01\x02', 0, 'latin1') + 24)
    return bytes
  }

  test("may hold the ledger's folder, and other files", async () => {
    const inFolder = files.map(([name, content]) => [`paper/.antelog/${name}`, content])
    expect((await verify({ ledger: await zipOf([...inFolder, ['README', 'hello']]) })).status).toBe('intact')
  })

  test('is damaged where its ledger is', async () => {
    const [[name, log], checkpoint] = files
    const sent = await zipOf([[name, `${log}`.replace('answer 1', 'answer 2')], checkpoint])
    expect((await verify({ ledger: sent })).status).toBe('damaged')
  })

  test.each([
    ['invalid relative path', () => zipOf([...files, ['xx/up', '']], renaming('xx/up', '../up'))],
    ['absolute path', () => zipOf([...files, ['xtop', '']], renaming('xtop', '/top'))],
    ['is a link', () => zipOf([...files, ['link', 'checkpoint', { mode: 0o120777 }]])],
    ['checkpoint twice', () => zipOf([...files, files[1]])],
    ['over 100 times its size', () => zipOf(files, declaring(2 ** 31))],
    ['cannot be unpacked', () => zipOf(files, declaring(100))],
    ['truncated', () => zipOf(files, (bytes) => bytes.subarray(0, 700))],
    ['holds no log/', () => zipOf([['README', 'hello']])],
    ['several ledgers', () => zipOf([...files, [`old/${files[0][0]}`, '']])],
  ])('is refused, and nothing is written: %s', async (cause, make) => {
    const sent = await make()
    await expect(verify({ ledger: sent })).rejects.toThrow(new RegExp(`refused as a bundle: .*${cause}`))
    expect(readdirSync(join(sent, '..'))).toEqual(['sent.zip'])
  })
})
