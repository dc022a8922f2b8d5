import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { sha256 } from '../events/hash.ts'
import { blob, copy, verify, withdrawBlob } from '../index.ts'
import { blobPath } from '../ledger/stores/files.ts'
import { antelog } from '../testing/command.ts'
import { rawLines } from '../testing/events.ts'
import { forge, SEAL } from '../testing/forge.ts'
import { scratch } from '../testing/scratch.ts'
import { filesOf, writeRun, writerAt } from '../testing/stores/ledgers.ts'

const place = () => join(scratch(), 'ledger')
const segmentOf = (ledger: string) => join(ledger, 'log', '000000000000.jsonl')
const MODEL = Buffer.from('the weights of a model')

/** Three runs, each in a batch of its own. The second has a blob. */
function threeRuns(): string {
  const ledger = place()
  const writer = writerAt(ledger)
  writeRun(writer, 'first', { loss: 1 })
  writeRun(writer, 'second', { loss: 2, model: blob(MODEL) })
  writeRun(writer, 'third', { loss: 3 })
  writer.close()
  return ledger
}

function edit(path: string, change: (text: string) => string): void {
  writeFileSync(path, change(readFileSync(path, 'utf8')))
}

describe('copy', () => {
  it('makes the same files, with no private key, and leaves the source as it is', async () => {
    const [ledger, target] = [threeRuns(), place()]
    const before = filesOf(ledger)
    const key = join(scratch(), 'absent.pem')
    const exit = await antelog(['copy', target, '--ledger', ledger], { env: { ANTELOG_KEY_FILE: key } })
    expect([exit.status, exit.stderr]).toEqual([0, ''])
    expect(exit.stdout).toMatch(/^COPIED: antelog\/.*\n.*\n.*\n {2}\d+ events verified\n$/)
    expect([filesOf(target), filesOf(ledger), existsSync(key)]).toEqual([before, before, false])
  })

  it('cuts a long log into the same segments', async () => {
    const [ledger, target] = [place(), place()]
    const writer = writerAt(ledger)
    const text = 'x'.repeat(60_000)
    for (let run = 0; run < 120; run++) writeRun(writer, `run${run}`, ...Array(5).fill({ text }))
    writer.close()
    await copy(target, { ledger, workers: 1 })
    expect(readdirSync(join(target, 'log'))).toHaveLength(2)
    expect(filesOf(target)).toEqual(filesOf(ledger))
  })

  it('goes on from any byte at which an earlier copy was stopped', async () => {
    const ledger = threeRuns()
    const [created, seal] = rawLines(ledger)
    const { size } = statSync(segmentOf(ledger))
    const founded = place()
    cpSync(ledger, founded, { recursive: true })
    truncateSync(segmentOf(founded), created!.length + seal!.length + 2)
    const begun = place()
    await copy(begun, { ledger: founded, salvage: true })
    for (let length = statSync(segmentOf(begun)).size; length <= size; length += 199) {
      const target = place()
      cpSync(begun, target, { recursive: true })
      cpSync(join(ledger, 'blobs'), join(target, 'blobs'), { recursive: true })
      writeFileSync(segmentOf(target), readFileSync(segmentOf(ledger)).subarray(0, length))
      await copy(target, { ledger })
      expect(filesOf(target)).toEqual(filesOf(ledger))
    }
  })

  it('copies only what is new, and never takes a target back', async () => {
    const [ledger, target, old] = [threeRuns(), place(), place()]
    const { events } = await copy(target, { ledger })
    await copy(old, { ledger })
    const writer = writerAt(ledger)
    writeRun(writer, 'fourth')
    writer.close()
    const again = await copy(target, { ledger })
    expect(again.written).toBe(again.events - events)
    expect(await copy(target, { ledger: old })).toMatchObject({ events, written: 0 })
    expect(filesOf(target)).toEqual(filesOf(ledger))
  })

  it('refuses itself, another ledger and a fork, and changes none of them', async () => {
    const [ledger, other, fork] = [threeRuns(), threeRuns(), place()]
    await copy(fork, { ledger })
    for (const [name, each] of Object.entries({ ledger, fork })) {
      const writer = writerAt(each)
      writeRun(writer, name)
      writer.close()
    }
    for (const [target, code] of [
      [ledger, 'bad-input'],
      [other, 'conflict'],
      [fork, 'conflict'],
    ] as const) {
      const before = filesOf(target)
      await expect(copy(target, { ledger })).rejects.toMatchObject({ code })
      expect(filesOf(target)).toEqual(before)
    }
  })

  it('leaves a withdrawn blob out, and removes it from an earlier copy', async () => {
    const [ledger, earlier, later] = [threeRuns(), place(), place()]
    await copy(earlier, { ledger })
    await withdrawBlob(sha256(MODEL), { ledger, reason: 'private' })
    for (const target of [earlier, later]) {
      await copy(target, { ledger })
      expect(filesOf(target)).toEqual(filesOf(ledger))
    }
  })

  it('says that it left a broken tail behind', async () => {
    const [ledger, target] = [threeRuns(), place()]
    edit(segmentOf(ledger), (text) => `${text}{"data":`)
    expect(await copy(target, { ledger })).toMatchObject({ fault: undefined, leftBehind: { bytes: 8 } })
    expect((await verify({ ledger: target })).status).toBe('intact')
  })
})

describe('a damaged ledger', () => {
  const lastSignature = /"sig":"(.)(?=[^\n]*\n$)/
  const flip = (letter: string) => (letter === 'A' ? 'B' : 'A')
  const DAMAGE: [string, (ledger: string) => void, runsSaved: number][] = [
    [
      'a changed line',
      (ledger) => edit(segmentOf(ledger), (text) => text.replace('"loss":3', '"loss":0')),
      2,
    ],
    ['a cut log', (ledger) => truncateSync(segmentOf(ledger), statSync(segmentOf(ledger)).size - 5), 2],
    [
      'a wrong signature',
      (ledger) =>
        edit(segmentOf(ledger), (text) =>
          text.replace(lastSignature, (_, letter) => `"sig":"${flip(letter)}`),
        ),
      2,
    ],
    ['an absent blob', (ledger) => rmSync(join(ledger, blobPath(sha256(MODEL)))), 1],
    ['a missing checkpoint', (ledger) => rmSync(join(ledger, 'checkpoint')), 3],
    [
      "another ledger's checkpoint",
      (ledger) => cpSync(join(threeRuns(), 'checkpoint'), join(ledger, 'checkpoint')),
      3,
    ],
  ]

  it.each(DAMAGE)(
    'with %s is copied only by a salvage, which can be recorded into',
    async (_name, damage, runsSaved) => {
      const [ledger, target] = [threeRuns(), place()]
      damage(ledger)
      const before = filesOf(ledger)
      await expect(copy(target, { ledger })).rejects.toMatchObject({ code: 'damaged' })
      expect(existsSync(target)).toBe(false)
      const { fault, events, leftBehind } = await copy(target, { ledger, salvage: true })
      expect(fault).toEqual((await verify({ ledger })).fault)
      expect(leftBehind === undefined).toBe(runsSaved === 3)
      expect(await verify({ ledger: target })).toMatchObject({
        status: 'intact',
        events,
        exploratoryRuns: runsSaved,
      })
      expect(filesOf(ledger)).toEqual(before)
      writeRun(writerAt(target), 'afterwards')
    },
  )

  it('is salvaged up to a sealed batch that breaks a rule', async () => {
    const started = { stream: 'run/a', type: 'run.started', data: {} }
    const ledger = forge([
      started,
      SEAL,
      { stream: 'run/a', type: 'receipt', data: { of: 7, consequence: 1 } },
      SEAL,
    ])
    const target = place()
    await expect(copy(target, { ledger })).rejects.toMatchObject({ code: 'rule-broken' })
    await copy(target, { ledger, salvage: true })
    expect(await verify({ ledger: target })).toMatchObject({ status: 'intact', exploratoryRuns: 1 })
  })

  it('is salvaged only as far as no blob needs a withdrawal that lies behind the fault', async () => {
    const [ledger, target] = [threeRuns(), place()]
    await withdrawBlob(sha256(MODEL), { ledger, reason: 'private' })
    DAMAGE[0]![1](ledger)
    expect(await copy(target, { ledger, salvage: true })).toMatchObject({ unexcused: sha256(MODEL) })
    expect(await verify({ ledger: target })).toMatchObject({ status: 'intact', exploratoryRuns: 1 })
  })

  it('with no whole batch makes no copy', async () => {
    const [ledger, target] = [threeRuns(), place()]
    truncateSync(segmentOf(ledger), 20)
    await expect(copy(target, { ledger, salvage: true })).rejects.toThrow('No batch is whole')
    expect(existsSync(target)).toBe(false)
  })

  it('is pointed to the salvage by the command, which says what it left behind', async () => {
    const ledger = threeRuns()
    DAMAGE[0]![1](ledger)
    rmSync(join(ledger, 'cache'), { recursive: true })
    for (const command of ['verify', 'ls']) {
      const { status, stdout, stderr } = await antelog([command, '--ledger', ledger])
      expect([status, stdout + stderr]).toEqual([
        1,
        expect.stringContaining('antelog copy <new place> --salvage'),
      ])
    }
    const { status, stdout } = await antelog(['copy', place(), '--salvage', '--ledger', ledger])
    expect([status, stdout]).toEqual([
      0,
      expect.stringMatching(/^SALVAGED.*damaged: position \d+.*Left behind: [\d,]+ bytes from position/s),
    ])
  })
})
