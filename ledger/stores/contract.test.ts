// What every store must do. It runs on a real KurrentDB too, whenever KURRENTDB_URL is set.
import { randomBytes } from 'node:crypto'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { describe, expect, it } from 'vitest'
import { NO_HASH, sha256 } from '../../events/hash.ts'
import { verify } from '../../index.ts'
import { LIBRARY, start } from '../../testing/command.ts'
import { scratch } from '../../testing/scratch.ts'
import { eventsOf, logOf, storeAt, writeRun, writerAt } from '../../testing/stores/ledgers.ts'
import {
  DOUBLE,
  KURRENTDB,
  PLAIN_DOUBLE,
  POSTGRES,
  useProxy,
  useServer,
  withOptions,
} from '../../testing/stores/servers.ts'
import { Drafter } from '../draft.ts'
import { ensureKey } from '../keys.ts'
import { LedgerReader } from '../reader.ts'
import { foundLedger } from '../seal.ts'
import { START } from '../store.ts'

const script = (source: string, ...args: string[]) =>
  start(process.execPath, [
    '--input-type=module',
    '-e',
    `import { openLedger } from '${LIBRARY}'\n${source}`,
    ...args,
  ])

function everyStore(fresh: () => string): void {
  it('is absent until it is made, and the first maker wins', () => {
    const location = fresh()
    const [store, rival] = [storeAt(location), storeAt(location)]
    const [first, second] = [foundLedger(ensureKey()), foundLedger(ensureKey())]
    expect(store.exists()).toBe(false)
    store.create(first.bytes, first.checkpoint)
    rival.create(second.bytes, second.checkpoint)
    expect(rival.exists()).toBe(true)
    expect(rival.read(START, 10_000)).toEqual(first.bytes)
    expect(rival.readCheckpoint()).toBe(first.checkpoint)
    expect(storeAt(fresh()).exists()).toBe(false)
  })

  it('gives back the bytes that it was given, from any line', () => {
    const writer = writerAt(fresh())
    const { store } = writer
    const given = [store.read(START, 10_000)]
    const append = store.append.bind(store)
    store.append = (at, batch) => given.push(Buffer.from(batch)) > 0 && append(at, batch)
    writeRun(writer, '实验', { 10: NaN, 2: -0, big: 1e21, text: "é\u0000\\x00'; --\u2028😀" })
    writeRun(writer, 'second', { loss: 1 }, { loss: 2 })
    const log = Buffer.concat(given)
    let cursor = START
    for (
      ;
      cursor.offset < log.length;
      cursor = { position: cursor.position + 1, offset: log.indexOf('\n', cursor.offset) + 1 }
    ) {
      expect(store.read(cursor, log.length).toString()).toBe(log.subarray(cursor.offset).toString())
      expect(store.read(cursor, 1).toString()).toMatch(/^\{/)
    }
    expect(store.read(cursor, 100)).toHaveLength(0)
    expect([cursor.position, Infinity]).toContain(store.end().position)
    expect([cursor.offset, Infinity]).toContain(store.end().offset)
    expect(store.end()).not.toEqual({ position: Infinity, offset: Infinity })
  })

  it('holds an event, and a batch, larger than one append of KurrentDB', async () => {
    const ledger = fresh()
    const writer = writerAt(ledger)
    const long = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`text${at}`, 'x'.repeat(50_000)]))
    writeRun(writer, 'long', { step: 0 }, long, { step: 2 })
    writeRun(writer, 'many', ...Array.from({ length: 600 }, (_, step) => ({ step, text: 'y'.repeat(2000) })))
    writeRun(writer, 'after', { step: 0 })
    expect(await verify({ ledger, workers: 1 })).toMatchObject({ status: 'intact', seals: 4 })
    const reader = LedgerReader.open(storeAt(ledger))
    expect(reader.event('run/long@2').data).toEqual({ values: long })
    expect(reader.event('run/many@600').data).toMatchObject({ values: { step: 599 } })
  })

  it.each([0, 1, 2.5 * 1024 * 1024])('keeps, removes and keeps again a blob of %d bytes', (size) => {
    const { store } = writerAt(fresh())
    const bytes = randomBytes(size)
    const hash = sha256(bytes)
    for (const _round of [1, 2]) {
      expect(() => store.readBlob(hash)).toThrow(expect.objectContaining({ code: 'not-found' }))
      store.writeBlob(hash, bytes)
      store.writeBlob(hash, bytes)
      expect(sha256(store.readBlob(hash))).toBe(hash)
      store.removeBlob(hash)
      store.removeBlob(hash)
    }
  })

  it('keeps the ledgers of one database apart', () => {
    const [one, other] = [writerAt(fresh()), writerAt(fresh())]
    writeRun(one, 'mine')
    for (const { store } of [one, other]) store.writeBlob(sha256('both'), Buffer.from('both'))
    other.store.removeBlob(sha256('both'))
    expect(one.store.readBlob(sha256('both')).toString()).toBe('both')
    expect(other.refresh()).toBe(false)
    expect([one, other].map(({ store }) => typeof store.claim('run/a'))).toEqual(['function', 'function'])
  })

  it('gives a run to one claimant at a time', () => {
    const location = fresh()
    const [one, other] = [writerAt(location).store, storeAt(location)]
    const release = one.claim('run/a')!
    expect(other.claim('run/a')).toBeUndefined()
    expect(other.claim('run/b')).toBeDefined()
    expect(one.claim('run/b')).toBeUndefined()
    release()
    expect(other.claim('run/a')).toBeDefined()
  })
}

function manyProcesses(fresh: () => string): void {
  it('takes every event of three racing processes once, and what an exiting one has left', async () => {
    const ledger = fresh()
    const source = `
      const run = await (await openLedger(process.argv[1])).startRun('race')
      for (let step = 0; step < 10; step++) await run.act(step, () => step)
      run.metric({ last: true })
      process.exit()`
    const exits = await Promise.all([1, 2, 3].map(() => script(source, ledger).exit))
    expect(exits.map(({ status, stderr }) => [status, stderr])).toEqual(Array(3).fill([0, '']))
    expect(await verify({ ledger, workers: 1 })).toMatchObject({ status: 'intact', exploratoryRuns: 3 })
    const events = eventsOf(ledger)
    for (const name of ['run/race', 'run/race.2', 'run/race.3'])
      expect(events.filter(({ stream }) => stream === name)).toHaveLength(22)
  })

  it('lets a slow writer in beside one that never pauses', async () => {
    const ledger = fresh()
    const slow = writerAt(ledger)
    const { child, exit } = script(
      `const run = await (await openLedger(process.argv[1])).startRun('fast')
      for (;;) await run.act(0, () => 0)`,
      ledger,
    )
    while (slow.chain.cursor.position < 20 && child.exitCode === null) await setTimeout(50, slow.refresh())
    let tries = 0
    slow.commit(() => {
      // Without a turn, the other writer would get in during every try.
      if (++tries > 20) throw new Error('starved')
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300)
      return {
        drafts: [new Drafter('run/slow', 0, NO_HASH).record({ type: 'run.started', data: {} }).take()],
      }
    })
    const { position } = slow.chain.cursor
    while (slow.chain.cursor.position === position && child.exitCode === null)
      await setTimeout(50, slow.refresh())
    child.kill('SIGKILL')
    expect((await exit).stderr).toBe('')
    expect(slow.head('run/slow').length).toBe(1)
  })
}

describe('files', () => {
  const fresh = () => join(scratch(), '.antelog')
  everyStore(fresh)
  manyProcesses(fresh)
})

for (const kind of [POSTGRES, DOUBLE, PLAIN_DOUBLE, KURRENTDB]) {
  describe.skipIf(kind.isSkipped)(kind.title, () => {
    const server = useServer(kind)
    const { fresh } = server
    everyStore(fresh)
    // The two doubles differ only in how one append travels.
    if (kind !== PLAIN_DOUBLE) manyProcesses(fresh)

    it('refuses the second append at one place, even of the very same bytes', () => {
      const location = fresh()
      const writer = writerAt(location)
      const { cursor } = writer.chain
      writeRun(writer, 'first')
      const log = logOf(location)
      expect(storeAt(location).append(cursor, log.subarray(cursor.offset))).toBe(false)
      expect(logOf(location)).toEqual(log)
    })

    it('tells a writer that the server has lost what it acknowledged', () => {
      const writer = writerAt(fresh())
      writeRun(writer, 'lost')
      const behind = writerAt(fresh()).store
      expect(() =>
        behind.exclusively(() => {
          while (!behind.append(writer.chain.cursor, writer.store.read(START, 10_000)));
        }),
      ).toThrow(expect.objectContaining({ code: 'damaged' }))
    })

    it('never moves the checkpoint backwards', () => {
      const writer = writerAt(fresh())
      const [, earlier, , later] = [
        writeRun(writer, 'a'),
        writer.checkpoint(),
        writeRun(writer, 'b'),
        writer.checkpoint(),
      ]
      writer.store.writeCheckpoint(earlier)
      expect(writer.store.readCheckpoint()).toBe(later)
    })

    it('wakes a reader when another appends, and not before', async () => {
      const location = fresh()
      const writer = writerAt(location)
      const { store, chain } = LedgerReader.open(storeAt(location))
      const woken = store.waitForAppend!(chain.cursor, 600_000).then(() => 'woken')
      expect(await Promise.race([woken, setTimeout(300, 'waiting')])).toBe('waiting')
      writeRun(writer, 'news')
      await woken
      // It also returns for what came before the call, and when its time is up.
      await store.waitForAppend!(chain.cursor, 600_000)
      await store.waitForAppend!(writer.chain.cursor, 10)
    })

    // The proxy has to read the requests.
    describe.skipIf(kind === KURRENTDB && !process.env.KURRENTDB_URL?.includes('tls=false'))(
      'over a bad network',
      () => {
        const proxy = useProxy(server)
        const shaky = (url: string, options = 'timeoutSeconds=1') => withOptions(proxy.through(url), options)

        it.each(['lose-request', 'lose-reply', 'delay-request'])(
          'writes a batch once after %s',
          async (fault) => {
            const ledger = fresh()
            const writer = writerAt(ledger)
            const far = writerAt(shaky(ledger))
            await proxy.tell({ fault, marker: 'run/once', forMs: 1500 })
            writeRun(far, 'once', { loss: 1 })
            if (fault === 'delay-request') await setTimeout(1000)
            writeRun(writer, 'next')
            const runs = eventsOf(ledger).filter(({ stream }) => stream !== 'ledger')
            expect(runs.map(({ stream }) => stream)).toEqual(['run/once', 'run/once', 'run/next'])
          },
        )

        it('rides out a short absence of the server, with its claims', async () => {
          const ledger = fresh()
          const writer = writerAt(shaky(ledger))
          writer.store.claim('run/held')
          await proxy.tell({ fault: 'down', forMs: 700 })
          writeRun(writer, 'after')
          expect(eventsOf(ledger).map(({ stream }) => stream)).toContain('run/after')
          // By then the lease of the broken connection has run out.
          if (kind === DOUBLE || kind === KURRENTDB) await setTimeout(11_000)
          expect(storeAt(ledger).claim('run/held')).toBeUndefined()
        })

        it.each(['down', 'hang'])(
          'stops a writer whose server stays away (%s), and loses nothing',
          async (fault) => {
            const ledger = fresh()
            writeRun(writerAt(ledger), 'before')
            const writer = writerAt(shaky(ledger, 'timeoutSeconds=1&retrySeconds=0.3'))
            await proxy.tell({ fault })
            const failure = expect.objectContaining({
              code: 'store-failed',
              message: expect.stringMatching(/^cannot reach \w+:\/\/127/),
            })
            expect(() => writeRun(writer, 'during')).toThrow(failure)
            await proxy.tell({ fault: 'heal' })
            expect(() => writeRun(writer, 'after')).toThrow(failure)
            expect(await verify({ ledger, workers: 1 })).toMatchObject({
              status: 'intact',
              exploratoryRuns: 1,
            })
          },
        )
      },
    )
  })
}
