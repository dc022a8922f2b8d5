import { generateKeyPairSync, sign } from 'node:crypto'
import { appendFileSync, cpSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { blob, openLedger, verify } from '../index.ts'
import { takeInKey } from '../ledger/keyring.ts'
import { ensureKey } from '../ledger/keys.ts'
import { formatCheckpoint, keyIdOf, parseCheckpoint } from '../ledger/note.ts'
import { FileStore } from '../ledger/stores/files.ts'
import { LedgerWriter } from '../ledger/writer.ts'
import { OpenLedger } from '../recorder/ledger.ts'
import { antelog } from '../testing/command.ts'
import { rawEvents } from '../testing/events.ts'
import { forge, rawPublicKey, SEAL } from '../testing/forge.ts'
import { scratch } from '../testing/scratch.ts'

const LOG = 'log/000000000000.jsonl'
let original: string
let log: Buffer
let lines: string[]

beforeAll(async () => {
  original = scratch()
  const ledger = await openLedger(original)
  const run = await ledger.startRun('é')
  await run.act({ probe: 7 }, () => 1.5)
  run.metric({ loss: 0.25 })
  run.output('model', blob('weights'))
  await run.finish()
  await ledger.close()
  log = readFileSync(join(original, LOG))
  lines = log.toString().split(/(?<=\n)/)
})

function copy(change: (ledger: string) => void = () => {}): string {
  const ledger = scratch()
  cpSync(original, ledger, { recursive: true })
  change(ledger)
  return ledger
}

const withLog = (content: string | Buffer) => copy((ledger) => writeFileSync(join(ledger, LOG), content))
const faultOf = async (ledger: string) => (await verify({ ledger })).fault

/** Changes the first letter of one field of a checkpoint's file. */
function respell(path: string, field: 'root' | 'key' | 'sig'): void {
  const checkpoint = parseCheckpoint(readFileSync(path, 'utf8'))!
  const changed = checkpoint[field].replace(/./, (letter) => (letter === '0' ? '1' : '0'))
  writeFileSync(path, formatCheckpoint({ ...checkpoint, [field]: changed }))
}

test('the untouched ledger passes', async () => {
  expect(await verify({ ledger: copy() })).toMatchObject({ status: 'intact', events: lines.length, blobs: 1 })
})

test('changing any one byte fails, and names its line', async () => {
  const ledger = copy()
  let position = 0
  for (let at = 0; at < log.length; at++) {
    const changed = Buffer.from(log)
    changed[at] ^= 1 << (at % 7)
    writeFileSync(join(ledger, LOG), changed)
    const { status, fault } = await verify({ ledger })
    expect(status, `byte ${at}`).toBe('damaged')
    expect(fault!.place.position, `byte ${at}`).toBeTypeOf('number')
    expect(fault!.message, `byte ${at}`).toMatch(new RegExp(`position (\\d+, )*${position}\\b`))
    if (log[at] === 10) position++
  }
})

test('dropping, doubling or swapping any line fails, and names a position', async () => {
  const edits = lines.flatMap((line, at) => [
    lines.toSpliced(at, 1),
    ...(at < lines.length - 1 ? [lines.toSpliced(at, 0, line)] : []),
    ...lines.slice(0, at).map((other, before) => lines.with(at, other).with(before, line)),
  ])
  const ledger = copy()
  for (const edited of edits) {
    writeFileSync(join(ledger, LOG), edited.join(''))
    expect((await faultOf(ledger))?.message).toMatch(/^position \d+: /)
  }
  expect((await faultOf(withLog([...lines, lines.at(-1)].join(''))))?.message).toMatch(
    /^position \d+: .*doubled/,
  )
})

describe('case 11', () => {
  test('a log cut back to an earlier seal', async () => {
    const end = lines.findLastIndex((line, at) => at < lines.length - 1 && line.includes('"seal"')) + 1
    expect((await faultOf(withLog(lines.slice(0, end).join(''))))?.message).toContain(
      `position ${end}: the log was cut off here`,
    )
  })

  test('an emptied log', async () => {
    expect((await faultOf(withLog('')))?.message).toContain('the log is empty')
    expect((await faultOf(copy((ledger) => rmSync(join(ledger, LOG)))))?.message).toContain(
      'the log is empty',
    )
  })

  test('a report says that a rewrite by the holder of the key is not ruled out', async () => {
    expect((await antelog(['verify', original])).stdout).toMatch(
      /Not shown[\s\S]*rewritten by its key's holder/,
    )
  })
})

test('a missing ledger never passes', async () => {
  const { status, stderr } = await antelog(['verify', scratch()])
  expect([status, stderr]).toEqual([2, expect.stringContaining('there is no ledger at')])
})

test.each([
  ['is missing', (path) => rmSync(path)],
  ['is not a signed note', (path) => writeFileSync(path, 'nonsense')],
  ['git merge --abort', (path) => writeFileSync(path, `<<<<<<< HEAD\n${readFileSync(path, 'utf8')}`)],
  ['line ends changed', (path) => writeFileSync(path, readFileSync(path, 'utf8').replaceAll('\n', '\r\n'))],
  [
    'not the seal in the checkpoint',
    (path) => writeFileSync(path, readFileSync(path, 'utf8').replace(/\n\d+\n/, '\n2\n')),
  ],
  [
    'not the seal in the checkpoint',
    (path) =>
      writeFileSync(path, readFileSync(path, 'utf8').replace(/(?<=\n)\d+(?=\n)/, `${lines.length - 2}`)),
  ],
  ...(['root', 'key', 'sig'] as const).map((field) => [
    'not the seal in the checkpoint',
    (path) => respell(path, field),
  ]),
  [
    'not signed by a key of this ledger',
    (path) => writeFileSync(path, readFileSync(path, 'utf8').replaceAll('antelog/', 'other/')),
  ],
])('a checkpoint: %s', async (message, change) => {
  expect((await faultOf(copy((ledger) => change(join(ledger, 'checkpoint')))))?.message).toContain(message)
})

test('case 21: a blob that is absent or changed', async () => {
  const pathIn = (ledger) =>
    join(
      ledger,
      'blobs',
      readdirSync(join(ledger, 'blobs'), { recursive: true, encoding: 'utf8' }).find(
        (name) => name.length > 2,
      )!,
    )
  expect((await faultOf(copy((ledger) => rmSync(pathIn(ledger)))))?.message).toMatch(
    /^position \d+: the blob \w+ is absent/,
  )
  expect((await faultOf(copy((ledger) => writeFileSync(pathIn(ledger), 'other'))))?.message).toMatch(
    /the blob \w+ was changed/,
  )
})

test('a writer writes nothing to a damaged ledger, even with a warm cache', async () => {
  const ledger = copy()
  await (await openLedger(ledger)).close()
  const damaged = log.toString().replace('0.25', '0.26')
  writeFileSync(join(ledger, LOG), damaged)
  await expect(openLedger(ledger)).rejects.toMatchObject({ code: 'damaged' })
  expect(readFileSync(join(ledger, LOG), 'utf8')).toBe(damaged)
})

test('a writer with a warm cache still compares the checkpoint, and checks the signature of an older one', async () => {
  for (const [isOlder, cause] of [
    [false, 'not the seal in the checkpoint'],
    [true, 'not signed by a key'],
  ] as const) {
    const ledger = copy()
    const open = await openLedger(ledger)
    if (isOlder) await open.startRun('later')
    await open.close()
    cpSync(join(original, 'checkpoint'), join(ledger, 'checkpoint'))
    respell(join(ledger, 'checkpoint'), 'sig')
    await expect(openLedger(ledger)).rejects.toThrow(cause)
  }
})

describe('a broken last batch', () => {
  const torn = '{"data":{"values":{"x":1}},"prev":"0000'

  test('is an interruption, which the next writer keeps as a blob and records', async () => {
    const ledger = copy((path) => appendFileSync(join(path, LOG), torn))
    const { status, stdout } = await antelog(['verify', ledger])
    expect([status, stdout]).toEqual([3, expect.stringContaining('INTERRUPTED')])
    await (await openLedger(ledger)).close()
    expect(await verify({ ledger })).toMatchObject({ status: 'intact', blobs: 2 })
    const { $blob } = [...rawEvents(ledger)].find(({ type }) => type === 'tail.recovered')!.data.tail
    expect(readFileSync(join(ledger, 'blobs', $blob.slice(0, 2), $blob.slice(2)), 'utf8')).toBe(torn)
  })

  test('is damage where another segment follows it', async () => {
    const ledger = copy((path) => appendFileSync(join(path, LOG), torn))
    writeFileSync(join(ledger, 'log/000000000099.jsonl'), torn)
    expect((await faultOf(ledger))?.message).toBe(`position ${lines.length}: the line is cut short`)
  })

  test('is damage where anything follows its seal', async () => {
    const seal = lines.at(-1)!.replace(/"size":\d+/, '"size":99')
    const ledger = copy((path) => appendFileSync(join(path, LOG), seal + torn))
    expect((await verify({ ledger })).status).toBe('damaged')
  })

  test('is damage where another batch follows it', async () => {
    const ledger = copy((path) => appendFileSync(join(path, LOG), `${torn}\n${lines.at(-1)}${torn}`))
    expect((await faultOf(ledger))?.message).toBe(`position ${lines.length}: the line is not an event`)
  })
})

describe('segments', () => {
  async function segmented() {
    const path = scratch()
    const ledger = new OpenLedger(LedgerWriter.create(new FileStore(path, { segmentBytes: 1500 })))
    const run = await ledger.startRun('long')
    for (let step = 0; step < 12; step++) await run.act(step, () => step)
    await ledger.close()
    return { path, names: readdirSync(join(path, 'log')).sort() }
  }

  test('are named by their first position, and read as one log', async () => {
    const { path, names } = await segmented()
    const counts = names.map((name) => readFileSync(join(path, 'log', name), 'utf8').split('\n').length - 1)
    expect(names.length).toBeGreaterThan(3)
    expect(names.map((name) => Number.parseInt(name, 10))).toEqual(
      counts.map((_, at) => counts.slice(0, at).reduce((a, b) => a + b, 0)),
    )
    expect((await verify({ ledger: path })).status).toBe('intact')
  })

  test.each([
    ['lost', (path) => rmSync(path), 'is missing'],
    [
      'misnamed',
      (path) =>
        renameSync(
          path,
          path.replace(/\d+(?=\.jsonl)/, (n) => `${Number(n) + 1}`.padStart(12, '0')),
        ),
      'is missing',
    ],
    ['cut short', (path) => writeFileSync(path, readFileSync(path).subarray(0, -9)), 'breaks off'],
  ])('one that is %s is damage', async (_what, change, message) => {
    const { path, names } = await segmented()
    change(join(path, 'log', names[1]))
    expect((await faultOf(path))?.message).toContain(message)
  })
})

describe('rule 1, in a ledger that was sealed as it is', () => {
  const started = { stream: 'run/x', type: 'run.started', data: {} }
  const metric = { stream: 'run/x', type: 'metric', data: { values: { a: 1, b: 2 } } }
  const other = generateKeyPairSync('ed25519').privateKey
  const admission = (signWith: (text: string) => string) => ({
    stream: 'ledger',
    type: 'key.added',
    data: ({ last, origin }) => {
      const key = rawPublicKey(other).toString('base64')
      return {
        key,
        by: keyIdOf(origin, ensureKey().publicKey),
        sig: signWith(`antelog/key/1\n${origin}\n${last.get('ledger')}\n${key}\n`),
      }
    },
  })
  const admitted = admission((text) => ensureKey().sign(text))
  const badSeal = { ...SEAL, data: { sig: Buffer.alloc(64).toString('base64') } }

  test('an independent writer of the format passes, with a second key and added fields', async () => {
    const ledger = forge([
      admitted,
      started,
      { ...SEAL, signer: other },
      { ...metric, data: { ...metric.data, note: 'more' } },
    ])
    expect(await faultOf(ledger)).toBeUndefined()
  })

  test.each([
    [
      'not in canonical form',
      [started, { ...metric, spell: (line) => line.replace('"a":1,"b":2', '"b":2,"a":1') }],
    ],
    ['not in canonical form', [{ ...started, spell: (line) => line.replace('run/x', 'run\\/x') }]],
    ['not in canonical form', [{ ...started, spell: (line) => line.replace('run/x', 'run/\\ud800') }]],
    ...[
      ['"rev":0', '"rev":00'],
      ['"rev":0', '"rev":'],
      ['"rev":0', `"rev":${'1'.repeat(16)}`],
      ['"data":{}', '"data":'],
      ['"data"', '"date"'],
      ['"prev"', '"prey"'],
      ['"rev"', '"rew"'],
      ['"prev":"0', '"prev":"G'],
    ].map(([from, to]) => ['is not an event', [{ ...started, spell: (line) => line.replace(from, to) }]]),
    [
      'longer than 32 MiB',
      [{ ...started, spell: (line) => line.replace('{}', `{"a":"${'x'.repeat(2 ** 25)}"}`) }],
    ],
    ['nested more than 64', [{ ...started, data: { $$a: JSON.parse('['.repeat(64) + ']'.repeat(64)) } }]],
    ['has a wrong values', [started, { ...metric, data: { values: 3 } }]],
    ['has a wrong cost.tokens', [started, { ...metric, type: 'charge', data: { cost: { tokens: -1 } } }]],
    ['has a wrong cost.tokens', [started, { ...metric, type: 'charge', data: { cost: { tokens: 0.5 } } }]],
    ['does not belong in the stream', [{ ...metric, stream: 'ledger' }]],
    ['is not linked', [started, { ...metric, prev: 'a'.repeat(64) }]],
    ['where rev 1 is due', [started, { ...metric, rev: 2 }]],
    [
      'a prev that is not zero',
      [{ stream: 'host/x', type: 'host', data: { versions: {} }, prev: 'a'.repeat(64) }],
    ],
    ['has a wrong note', [started, { ...SEAL, data: { note: 1 } }, metric]],
    ["the seal's root", [started, { ...SEAL, data: { root: Buffer.alloc(32).toString('base64') } }, metric]],
    ['this seal belongs at position 9', [started, { ...SEAL, data: { size: 9 } }, metric]],
    ['has not been admitted', [started, { ...SEAL, signer: other }]],
    [
      'not signed by an admitted key',
      [admission((text) => sign(null, Buffer.from(text), other).toString('base64'))],
    ],
    ['signature is wrong', [admitted, badSeal, started, { ...SEAL, signer: other }]],
    [
      'one ledger.created',
      [{ stream: 'ledger', type: 'ledger.created', data: () => [...rawEvents(original)][0].data }],
    ],
  ])('%s', async (message, events: any) => {
    expect(await faultOf(forge(events))).toMatchObject({
      message: expect.stringContaining(message),
      place: { rule: 1 },
    })
  })

  test('the founding: its origin, and the key of its first seal', async () => {
    const misnamed = forge([], { founding: { nonce: Buffer.alloc(16).toString('base64') } })
    expect((await faultOf(misnamed))?.message).toContain('the origin does not follow')
    const handedOn = forge([], { opening: [admitted, { ...SEAL, signer: other }] })
    expect((await faultOf(handedOn))?.message).toContain('has not been admitted')
  })

  test('a key cannot take the id of another', () => {
    const { data } = [...rawEvents(original)][0]
    const keys = new Map([[keyIdOf(data.origin, data.key), 'another key']])
    expect(takeInKey({ origin: '', keys }, { type: 'ledger.created', data } as never)).toContain(
      'already has the id',
    )
  })

  test('a last seal with a wrong signature, after the checkpoint', async () => {
    const ledger = forge([SEAL, started, badSeal])
    writeFileSync(join(ledger, LOG), readFileSync(join(ledger, LOG), 'utf8').replace(/.*\n$/, ''))
    cpSync(join(forge([]), 'checkpoint'), join(ledger, 'checkpoint'))
    expect((await faultOf(ledger))?.message).toBe("position 4: the seal's signature is wrong")
  })

  test('a line that is not UTF-8', async () => {
    const changed = Buffer.from(log)
    changed[log.indexOf('probe')] = 0xff
    expect((await faultOf(withLog(changed)))?.message).toContain('not valid UTF-8')
  })

  test('an unknown type or format exits 2, and says so', async () => {
    for (const [ledger, fact] of [
      [forge([started, { ...metric, type: 'future' }]), 'its type is "future"'],
      [forge([], { format: 2 }), 'in format 2'],
    ]) {
      for (const command of ['verify', 'ls']) {
        const { status, stderr } = await antelog([command, '--ledger', ledger])
        expect([status, stderr]).toEqual([2, expect.stringContaining(fact)])
      }
    }
  })
})
