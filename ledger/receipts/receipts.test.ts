import { generateKeyPairSync, sign } from 'node:crypto'
import { readFileSync, rmSync, statSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { runInNewContext } from 'node:vm'
import { transformSync } from 'esbuild'
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest'
import { admitKey, openLedger, openReceipts, publicKey, verify, verifyReceipt } from '../../index.ts'
import { copyOf, recordAnswers, says } from '../../testing/answered.ts'
import { antelog } from '../../testing/command.ts'
import { rawLines } from '../../testing/events.ts'
import { forge, rawPublicKey, SEAL, treeRoot } from '../../testing/forge.ts'
import { scratch } from '../../testing/scratch.ts'
import { hashLine } from '../primitives.ts'
import { proveInclusion } from '../proofs.ts'
import { checkReceipt } from './index.ts'

afterEach(() => vi.unstubAllEnvs())

async function receiptOf(ledger, name, options?) {
  const receipts = await openReceipts(ledger)
  try {
    return receipts.make(name, options)
  } finally {
    receipts.close()
  }
}

/** Three runs at once, with sealed actions, long stretches of metrics, and data that looks like an envelope. */
async function recordBusy(path) {
  const ledger = await openLedger(path)
  await Promise.all(
    ['a', 'b', '实验'].map(async (name, number) => {
      const run = await ledger.startRun(name)
      for (let step = 0; step < 12; step++) {
        await run.act(step, () => ({ rev: step + 3, stream: 'run/a', type: 'commit' }))
        for (let more = 0; more < step * number * 2; more++) run.metric({ pad: 'x'.repeat(step * 100) })
      }
    }),
  )
  await ledger.close()
}

describe('a busy ledger', () => {
  const ledger = join(scratch(), '.antelog')
  beforeAll(() => recordBusy(ledger))

  test('has a receipt for every event, which holds nothing of another run', async () => {
    const lines = [...rawLines(ledger)]
    const receipts = await openReceipts(ledger)
    for (const [position, line] of lines.entries()) {
      const { stream, rev, type } = JSON.parse(line)
      const file = receipts.make(`${stream}@${rev}`)
      const { events, answers, checkpoint } = checkReceipt(JSON.stringify(file))
      if (position === lines.length - 1) expect(JSON.parse(line).data.sig).toBe(checkpoint.sig)
      else expect(file.events.at(-1)).toMatchObject({ index: position, line })
      expect(events.filter((event) => event.stream !== stream && event.stream !== 'ledger')).toEqual([])
      expect(answers.map(({ seal }) => seal !== undefined)).toEqual(type === 'receipt' ? [true] : [])
    }
    for (const [name, cause] of [
      ['run/a@999', 'ends at'],
      ['run/aa@1', 'Did you mean'],
      ['run/a', 'Add its rev'],
    ])
      expect(() => receipts.make(name)).toThrow(cause)
    receipts.close()
  })

  test('gives the same receipt whatever its index holds, and extends the index as it grows', async () => {
    const copy = copyOf(ledger)
    const [index, right] = [join(copy, 'cache/tree.1'), await receiptOf(copy, 'run/b@100')]
    const whole = readFileSync(index)
    const wrongs = [
      Buffer.alloc(whole.length),
      Buffer.alloc(9999, 255),
      whole.subarray(0, 333),
      whole.map((byte) => byte ^ 1),
    ]
    for (const wrong of wrongs) {
      writeFileSync(index, wrong)
      expect(await receiptOf(copy, 'run/b@100')).toEqual(right)
      expect(readFileSync(index)).toEqual(whole)
    }

    const open = await openReceipts(copy)
    open.make('run/b@100')
    await recordAnswers(copy, 'later', 40)
    expect(checkReceipt(open.make('run/later@80')).answers).toHaveLength(1)
    open.close()
    expect(readFileSync(index).subarray(0, whole.length)).toEqual(whole)

    const other = join(scratch({ other: 'mine' }), 'other')
    rmSync(index)
    symlinkSync(other, index)
    checkReceipt(await receiptOf(copy, 'run/b@100'))
    expect(readFileSync(other, 'utf8')).toBe('mine')
  })
})

describe('a receipt file', () => {
  let [ledger, early, file] = []
  beforeAll(async () => {
    ;({ ledger, checkpoint: early } = await recordAnswers())
    // Each key admits the next, and the third records.
    for (const name of ['second', 'third']) {
      const [keyFile, own] = [join(scratch(), name), process.env.ANTELOG_KEY_FILE]
      vi.stubEnv('ANTELOG_KEY_FILE', keyFile)
      const key = publicKey()
      vi.stubEnv('ANTELOG_KEY_FILE', own)
      await admitKey(key, { ledger })
      vi.stubEnv('ANTELOG_KEY_FILE', keyFile)
    }
    await recordAnswers(ledger, 'guest')
    vi.unstubAllEnvs()
    file = await receiptOf(ledger, 'run/guest@4')
  })

  /** The file with one value changed, for every value and for characters all along each text. */
  function* changed() {
    const respelt = (text, step) =>
      [...text].flatMap((letter, at) =>
        at % step === 0 || at >= text.length - 3
          ? [text.slice(0, at) + (letter === 'A' ? 'B' : 'A') + text.slice(at + 1)]
          : [],
      )
    const withEvent = (at, change) => ({
      ...file,
      events: file.events.with(at, { ...file.events[at], ...change }),
    })
    for (const field of ['checkpoint', 'key'])
      for (const text of respelt(file[field], 1)) yield { ...file, [field]: text }
    for (const [at, { index, line, path }] of file.events.entries()) {
      for (const other of [index - 1, index + 1, index + 0.5, `${index}`])
        yield withEvent(at, { index: other })
      for (const other of [...respelt(line, 17), `${line}\n`]) yield withEvent(at, { line: other })
      for (const [level, hash] of path.entries())
        for (const other of respelt(hash, 44)) yield withEvent(at, { path: path.with(level, other) })
      yield* [{ path: path.slice(1) }, { path: [...path, path[0]] }, { more: 1 }].map((change) =>
        withEvent(at, change),
      )
    }
    for (const at of [0, 1, 2, 3]) yield { ...file, events: file.events.toSpliced(at, 1) }
    yield* [{ ...file, events: file.events.toReversed() }, { ...file, more: 1 }, null, []]
  }

  test('holds the keys that lead to its signer', () => {
    const types = checkReceipt(file).events.map(({ type }) => type)
    expect(types).toEqual(['ledger.created', 'key.added', 'key.added', 'commit', 'seal', 'receipt'])
  })

  test('fails with any value changed', () => {
    for (const wrong of changed()) expect(() => checkReceipt(wrong), JSON.stringify(wrong)).toThrow(/receipt/)
  })

  test('is checked alike by the build for browsers, with nothing of Node', () => {
    const source = readFileSync(new URL('../../dist/receipt.browser.js', import.meta.url), 'utf8')
    const { code } = transformSync(source, { format: 'iife', globalName: 'receipt' })
    const page = runInNewContext(`${code}; receipt`, { TextEncoder, TextDecoder, atob, btoa })
    expect(JSON.stringify(page.checkReceipt(JSON.stringify(file)))).toBe(JSON.stringify(checkReceipt(file)))
    for (const wrong of [...changed()].filter((_wrong, at) => at % 37 === 0))
      expect(() => page.checkReceipt(JSON.stringify(wrong))).toThrow(/receipt/)
  })

  test('is anchored only by the very checkpoint that it lies under', async () => {
    const under = await receiptOf(ledger, 'run/tuning@2', { checkpoint: early })
    expect(says(verifyReceipt(under).shown, 'anchored')).toEqual([])
    expect(says(verifyReceipt(under, { checkpoints: [early] }).shown, 'anchored')).toHaveLength(1)
    expect(() => verifyReceipt(file, { checkpoints: [early] })).toThrow('antelog receipt --checkpoint')
    const foreign = (await recordAnswers()).checkpoint
    expect(() => verifyReceipt(under, { checkpoints: [foreign] })).toThrow('another ledger')
    await expect(receiptOf(ledger, 'run/guest@4', { checkpoint: early })).rejects.toThrow(
      'covers only the first',
    )
    await expect(receiptOf(ledger, 'run/tuning@2', { checkpoint: foreign })).rejects.toThrow(
      'does not extend',
    )
  })

  test('is made with no key, and told in plain words with no ledger', async () => {
    const cwd = scratch()
    const options = { cwd, env: { ANTELOG_KEY_FILE: join(cwd, 'none.pem') } }
    const { stdout: text } = await antelog(['receipt', 'tuning@2', '--ledger', ledger], options)
    const check = (content) => {
      writeFileSync(join(cwd, 'answer.json'), content)
      return antelog(['verify', 'answer.json'], options)
    }
    const told = await check(Buffer.from(`\ufeff${text.replace('\n', '\r\n')}`, 'utf16le'))
    expect(told.status).toBe(0)
    expect(told.stdout).toMatch(
      /ledger antelog\/\w{32}.*\{"probe":0\} was committed.*sealed.*answered "answer 0 é"/s,
    )
    expect(await check(text.replace('answer 0', 'answer 1'))).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('FAILED'),
    })
    expect(await check(text.slice(0, 900))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('cut short'),
    })
    truncateSync(join(cwd, 'answer.json'), 2 ** 30)
    expect((await antelog(['verify', 'answer.json'], options)).stderr).toContain('larger than 160 MiB')
    expect(statSync(options.env.ANTELOG_KEY_FILE, { throwIfNoEntry: false })).toBeUndefined()
  })
})

describe("what the key's holder signs is not enough", () => {
  const START = { stream: 'run/x', type: 'run.started', data: {} }
  const COMMIT = { stream: 'run/x', type: 'commit', data: { action: 1 } }
  const ANSWER = { stream: 'run/x', type: 'receipt', data: { of: 1, consequence: 2 } }
  const stranger = generateKeyPairSync('ed25519').privateKey
  const strangerKey = rawPublicKey(stranger).toString('base64')
  const attestation = (signs) => ({
    stream: 'attestation/x',
    type: 'attestation',
    data: ({ last, origin }) => {
      const [commit, answer] = [last.get('run/x'), 'a'.repeat(64)]
      const text = signs ? `antelog/attestation/1\n${origin}\n${commit}\n${answer}\n` : ''
      return {
        of: 1,
        commit,
        answer,
        key: strangerKey,
        sig: sign(null, Buffer.from(text), stranger).toString('base64'),
      }
    },
  })

  /** A receipt file of every line of a forged log, with true paths and a true checkpoint. */
  function forgedReceipt(events, options?) {
    const ledger = forge(events, options)
    const lines = [...rawLines(ledger)].slice(0, -1)
    const leaves = lines.map((line) => Buffer.from(hashLine(line), 'hex'))
    const subtrees = (start, width) => treeRoot(leaves.slice(start, start + width)).toString('hex')
    const pathOf = (index) =>
      proveInclusion(subtrees, index, lines.length).map((hash) => Buffer.from(hash, 'hex').toString('base64'))
    const [{ origin, key }, seal] = lines.slice(0, 2).map((line) => JSON.parse(line).data)
    return {
      checkpoint: readFileSync(join(ledger, 'checkpoint'), 'utf8'),
      key: `${origin}+${seal.key}+${Buffer.concat([Buffer.of(1), Buffer.from(key, 'base64')]).toString('base64')}`,
      events: lines.map((line, index) => ({ index, line, path: pathOf(index) })),
    }
  }

  beforeAll(() => void publicKey())

  test('no receipt file is made that cites a seal with a wrong signature', async () => {
    const unsigned = { ...SEAL, data: { sig: Buffer.alloc(64, 1).toString('base64') } }
    await expect(receiptOf(forge([START, COMMIT, unsigned, ANSWER]), 'run/x@2')).rejects.toThrow(
      'the signature of the seal at position 4 is wrong',
    )
  })

  test('an answer in the batch of its commit is not called sealed', async () => {
    const ledger = forge([START, COMMIT, ANSWER])
    expect((await verify({ ledger })).status).toBe('intact')
    expect(says(verifyReceipt(await receiptOf(ledger, 'run/x@2')).shown, 'sealed')).toEqual([])
    expect(says(verifyReceipt(forgedReceipt([START, SEAL, COMMIT, ANSWER, SEAL])).shown, 'sealed')).toEqual(
      [],
    )
    expect(says(verifyReceipt(forgedReceipt([START, COMMIT, SEAL, ANSWER])).shown, 'sealed')).toHaveLength(1)
  })

  test.each([
    [
      'a seal over other lines',
      [START, COMMIT, { ...SEAL, data: { root: `${'A'.repeat(43)}=` } }, ANSWER],
      'does not cover',
    ],
    ['a seal of another size', [START, COMMIT, { ...SEAL, data: { size: 9 } }, ANSWER], 'does not cover'],
    [
      'a second founding',
      [
        {
          stream: 'ledger',
          type: 'ledger.created',
          data: () => JSON.parse([...rawLines(forge([]))][0]).data,
        },
      ],
      'one ledger.created',
    ],
    ["a stranger's seal", [START, COMMIT, { ...SEAL, signer: stranger }, ANSWER], 'seal is not signed'],
    [
      'an answer before its commit',
      [START, { ...ANSWER, rev: 2 }, { ...COMMIT, rev: 1 }],
      'no earlier commit',
    ],
    ["another run's commit", [START, { ...COMMIT, stream: 'run/y', rev: 1 }, ANSWER], 'no earlier commit'],
    ['a broken link', [START, COMMIT, { ...ANSWER, prev: '0'.repeat(64) }], 'not linked'],
    [
      'a field twice',
      [START, { ...COMMIT, spell: (line) => line.replace('{"action"', '{"action":9,"action"') }],
      'not an event',
    ],
    [
      'an unsigned admission',
      [
        {
          stream: 'ledger',
          type: 'key.added',
          data: { key: strangerKey, by: '00000000', sig: `${'A'.repeat(86)}==` },
        },
      ],
      'not signed by an admitted key',
    ],
    ['a forged attestation', [START, COMMIT, attestation(false), ANSWER], 'signature is wrong'],
    [
      'another answer than the attested',
      [START, COMMIT, attestation(true), ANSWER],
      'not the answer that the referee signed',
    ],
    ['an unknown type', [START, { ...COMMIT, type: 'wager' }], 'Upgrade Antelog'],
    ['a type in the wrong stream', [{ ...START, stream: 'study/x' }], 'does not belong'],
  ])('%s', (_name, events, cause) => {
    expect(() => checkReceipt(forgedReceipt(events))).toThrow(cause)
  })

  test('a checkpoint under another name, and a kept one of the same size that is another', () => {
    const file = forgedReceipt([START])
    const renamed = { ...file, checkpoint: file.checkpoint.replaceAll('antelog/', 'other/') }
    expect(() => checkReceipt(renamed)).toThrow('of another ledger than its events')
    const { checkpoint } = forgedReceipt([{ ...START, stream: 'run/y' }])
    expect(() => verifyReceipt(file, { checkpoints: [checkpoint] })).toThrow('the log was forked')
  })

  test('a referee that the reader names must have signed an answer', () => {
    const file = forgedReceipt([START, COMMIT, SEAL, ANSWER])
    expect(() => verifyReceipt(file, { referee: strangerKey })).toThrow('holds no answer that the referee')
  })

  test('an event that is listed twice', () => {
    const file = forgedReceipt([START])
    const doubled = { ...file, events: [...file.events, file.events.at(-1)] }
    expect(() => checkReceipt(doubled)).toThrow("in the log's order")
  })

  test('a later format', () => {
    expect(() => checkReceipt(forgedReceipt([], { format: 2 }))).toThrow('Upgrade Antelog')
  })
})
