import { mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { AntelogError, blob, verify } from '../../index.ts'
import { recorded } from '../reading.ts'
import { scratch } from '../scratch.ts'
import { type Call, type Image, isSync, type Luck, TestDisk, writeImage } from './disk.ts'
import { countIn, IS_FULL, randomIntegers, report } from './scale.ts'
import { type Acknowledged, judge, tellStory } from './story.ts'

// Nobody is in mid-write here, so `verify` need not wait for a torn tail to grow.
vi.mock('../../ledger/sleep.ts', () => ({ sleep() {} }))
// A writer adds a clock and a checkpoint as time passes. Without that, the story makes the same calls each time.
vi.useFakeTimers({ toFake: ['Date', 'performance'] })

const folder = scratch()
const LOSE_ALL: Luck = () => 0
const NEEDS_SPACE = /^(write|writeFile|mkdir|rename|link|fsync|fdatasync)Sync$/

async function inNewFolder<Result>(work: (root: string) => Promise<Result>): Promise<Result> {
  const root = mkdtempSync(join(folder, 'disk-'))
  return work(root).finally(() => rmSync(root, { recursive: true }))
}

function judgeImage(image: Image, acknowledged: Acknowledged): Promise<string> {
  return inNewFolder((root) => {
    writeImage(image, root)
    return new TestDisk(root).mounted(() => judge(root, acknowledged))
  })
}

const explain = (context: string) => (error: Error) => {
  error.message = `${context}: ${error.message}`
  throw error
}

/** How the call that is chosen fails, and which of that writer's later calls fail too. */
const FAILURES = {
  'an I/O error': { code: 'EIO', lands: 0, chosen: () => true, later: () => false },
  'a call that lands and reports an I/O error': {
    code: 'EIO',
    lands: 1,
    chosen: changes,
    later: () => false,
  },
  'a full disk': { code: 'ENOSPC', lands: 0.5, chosen: needsSpace, later: needsSpace },
  "the writer's death": { code: 'EKILLED', lands: 0.5, chosen: changes, later: () => true },
}

function systemError(code: string, { name }: Call): Error {
  return Object.assign(new Error(`${code}: ${name} failed`), { code, syscall: name })
}

function needsSpace({ name, args }: Call): boolean {
  return NEEDS_SPACE.test(name) || (name === 'openSync' && args[1] !== 'r' && args[1] !== 'r+')
}

function changes(call: Call): boolean {
  return needsSpace(call) || /^(rm|ftruncate)Sync$/.test(call.name)
}

/** Tells the story with the `nth` such call failing, and then cuts the power. Nothing if there are fewer calls. */
function failCall(failure: (typeof FAILURES)[keyof typeof FAILURES], nth: number) {
  return inNewFolder(async (root) => {
    const disk = new TestDisk(root)
    const acknowledged: Acknowledged = { marks: [], checkpoints: [] }
    let [seen, isFailing] = [0, false]
    let failed: Call | undefined
    disk.intercept = (call, perform) => {
      const isChosen = !failed && failure.chosen(call) && seen++ === nth
      if (!isChosen && !(isFailing && failure.later(call))) return perform()
      const { name, args } = call
      if (isChosen) [failed, isFailing] = [call, true]
      if (name === 'existsSync') return false
      // A descriptor is released even where closing it fails.
      if (name === 'closeSync' || (isChosen && failure.lands === 1 && name !== 'openSync')) perform()
      else if (isChosen && name === 'writeSync') perform(args.with(3, Math.floor(failure.lands * args[3])))
      else if (isSync(call) && failure.code === 'EIO') disk.dropUnsynced(args[0])
      throw systemError(failure.code, call)
    }
    return disk
      .mounted(async () => {
        const statuses: string[] = []
        await tellStory(disk, acknowledged, async (error, abandon) => {
          expect(error).toBeInstanceOf(AntelogError)
          expect(error).toMatchObject({
            code: 'store-failed',
            message: expect.stringContaining(failure.code),
          })
          await abandon()
          isFailing = false
          statuses.push('stopped a writer')
        })
        disk.intercept = (_call, perform) => perform()
        if (failure.code !== 'EKILLED') expect(disk.leaked).toEqual([])
        const image = disk.afterPowerCut(LOSE_ALL)
        await judge(root, acknowledged)
        return { image, status: statuses[0] ?? 'did no harm' }
      })
      .then(async ({ image, status }) => {
        await judgeImage(image, acknowledged).catch(explain('after a later power cut'))
        return failed && status
      })
      .catch((error) => explain(`call ${nth}, ${failed?.name} of ${failed?.path}`)(error))
  })
}

test.each(Object.entries(FAILURES))(
  'case 5: each file system call in turn meets %s',
  async (what, failure) => {
    const random = randomIntegers(what)
    const counts = { calls: 0, 'stopped a writer': 0, 'did no harm': 0 }
    for (let nth = 0; ; nth += IS_FULL ? 1 : 1 + random(22)) {
      const status = await failCall(failure, nth)
      if (!status) break
      counts.calls++
      countIn(counts, status)
    }
    expect(counts['stopped a writer']).toBeGreaterThan(5)
    report(`Each call meets ${what}`, counts)
  },
)

test('an I/O error in any call of verify is reported as that, and never as damage or absence', async () => {
  process.env.ANTELOG_KEY_FILE = join(scratch(), 'key.pem')
  const ledger = await recorded((run) => run.output('model', blob('weights')))
  let nth = 0
  for (let seen = 1; nth < seen; nth++) {
    const disk = new TestDisk(ledger)
    seen = 0
    disk.intercept = (call, perform) => {
      if (seen++ !== nth) return perform()
      if (call.name === 'existsSync') return false
      if (call.name === 'closeSync') perform()
      throw systemError('EIO', call)
    }
    const outcome = await disk
      .mounted(() => verify({ ledger }))
      .then(
        ({ status }) => status,
        ({ code, message }) => `${code} ${message}`,
      )
    expect(outcome, `call ${nth}`).toMatch(/^intact$|^store-failed .*EIO/)
    seen += outcome === 'intact' ? 0 : 1
  }
  expect(nth).toBeGreaterThan(10)
  report('Each call of verify meets an I/O error', { calls: nth - 1 })
})

/** Cuts the power before each call and after the last, in each way, and judges each state that is new. */
async function cutPower(lucks: Luck[], isRemoved: (call: Call) => boolean = () => false) {
  const cuts = new Map<string, { image: Image; acknowledged: Acknowledged; context: string }>()
  await inNewFolder((root) => {
    const disk = new TestDisk(root)
    const acknowledged: Acknowledged = { marks: [], checkpoints: [] }
    const cut = (context: string) => {
      for (const image of lucks.map((luck) => disk.afterPowerCut(luck))) {
        const state = JSON.stringify([
          acknowledged,
          [...image].map(([path, bytes]) => [path, bytes?.toString()]),
        ])
        if (!cuts.has(state)) cuts.set(state, { image, acknowledged: structuredClone(acknowledged), context })
      }
    }
    disk.intercept = (call, perform) => {
      if (changes(call)) cut(`a power cut before ${call.name} of ${call.path}`)
      return isSync(call) && isRemoved(call) ? undefined : perform()
    }
    return disk.mounted(async () => {
      await tellStory(disk, acknowledged, (error) => Promise.reject(error))
      cut('a power cut at the end')
      const paths = [...disk.afterPowerCut((most) => most).keys()]
      expect(paths.filter((path) => path.endsWith('.jsonl')).length).toBeGreaterThan(2)
    })
  })
  const counts = { states: cuts.size, intact: 0, interrupted: 0 }
  for (const { image, acknowledged, context } of cuts.values())
    countIn(counts, await judgeImage(image, acknowledged).catch(explain(context)))
  return counts
}

test('a power cut at any moment loses nothing that was acknowledged', async () => {
  const random = randomIntegers('power')
  const counts = await cutPower([LOSE_ALL, ...Array(IS_FULL ? 30 : 2).fill(random)])
  expect(counts.interrupted).toBeGreaterThan(5)
  report('Power cuts', counts)
})

test.each([
  ['a segment', /\.antelog\/log\/\d+\.jsonl$/],
  ['the folder of segments', /\.antelog\/log$/],
  ['a blob', /blobs\/..\/./],
  ["a blob's folder", /blobs\/..$/],
  ['the folder of blobs', /\.antelog\/blobs$/],
  ['the checkpoint', /\.antelog\/checkpoint\./],
  ["a new ledger's files", /\.tmp\/(checkpoint|log\/.+)$/],
  ["a new ledger's folders", /\.antelog\.[^/]+\.tmp(\/log)?$/],
  ['the folder that holds the ledger', /^project\/runs$/],
  ['the folder above that', /^project$/],
  ['the key', /key\.pem\./],
  ["the key's folder", /^home\/config$/],
])('the power cuts catch a writer that does not sync %s', async (_what, path) => {
  await expect(cutPower([LOSE_ALL, randomIntegers('sync')], (call) => path.test(call.path))).rejects.toThrow(
    /^a power cut /,
  )
})
