import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { describe, expect, it } from 'vitest'
import { copy, freeze, runStudy, verify } from '../index.ts'
import { LedgerReader } from '../ledger/reader.ts'
import { FileStore } from '../ledger/stores/files.ts'
import { LedgerWriter } from '../ledger/writer.ts'
import { readStudy, studyIds } from '../projections/study.ts'
import { antelog, COMMAND, LIBRARY, lacking, record, start } from '../testing/command.ts'
import { scratch } from '../testing/scratch.ts'
import { eventsOf, filesOf, logOf, storeAt, writeRun, writerAt } from '../testing/stores/ledgers.ts'
import { POSTGRES_PROGRAMS, type Postgres, startPostgres } from '../testing/stores/postgres.ts'
import { DOUBLE, useServer } from '../testing/stores/servers.ts'
import { studyFile } from '../testing/studies.ts'
import { recordStudy } from './record-study.ts'

const noPostgres = lacking("PostgreSQL's programs", !!POSTGRES_PROGRAMS)
const place = () => join(scratch(), 'ledger')
/** The full plan takes eight times as long. */
const PLAN = process.env.FULL_PLAN ? [] : ['--quick']
const BULKY = `
  run.output('weights', blob(new Uint8Array(1_500_000).fill(run.random.int(256))))
  for (let step = 0; step < 500; step++) run.metric({ 损失: step % 7 ? run.random.next() : NaN }, { step })`
const double = useServer(DOUBLE)

async function until(isDone: () => unknown): Promise<void> {
  while (!isDone()) await setTimeout(10)
}

describe.skipIf(noPostgres)(`on a PostgreSQL that crashes${noPostgres ? ` (${noPostgres})` : ''}`, () => {
  let postgres: Postgres
  const server = useServer({
    async start() {
      postgres = await startPostgres()
      return postgres
    },
  })

  it('four shards, of which one is killed, give the outcome of the file store', async () => {
    const ledger = server.fresh()
    const shard = (index: number) =>
      start(process.execPath, [
        COMMAND,
        'run',
        'forage',
        ...PLAN,
        '--shard',
        `${index}/4`,
        '--workers',
        '1',
        '--json',
        '--ledger',
        ledger,
      ])
    const [victim, ...others] = [1, 2, 3, 4].map(shard)
    const store = storeAt(ledger)
    await until(() => store.exists())
    const reader = LedgerReader.open(store, { cached: false })
    const hasVictimBegun = () => {
      reader.refresh()
      return (
        studyIds(reader).length > 0 && reader.chain.streams.has(readStudy(reader, 'forage').runs[0]!.stream)
      )
    }
    await until(hasVictimBegun)
    victim!.child.kill('SIGKILL')
    const acknowledged = reader.chain.cursor
    const before = store.read({ position: 0, offset: 0 }, acknowledged.offset)
    await postgres.crashAndRestart()

    const exits = await Promise.all(others.map(({ exit }) => exit))
    expect(exits.map(({ status, stderr }) => [status, stderr])).toEqual(Array(3).fill([0, '']))
    expect((await victim!.exit).status).toBeNull()
    const again = await shard(1).exit
    const { results } = await record('forage', ...PLAN, '--workers', '1')
    expect(results.outcome).toMatch(/^[0-9a-f]{64}$/)
    expect(again.json.outcome).toBe(results.outcome)
    expect(await verify({ ledger, workers: 1 })).toMatchObject({
      status: 'intact',
      unfinishedRuns: 0,
      studies: [{ outcome: results.outcome }],
    })
    const log = logOf(ledger)
    expect(log.subarray(0, before.length).equals(before)).toBe(true)
    expect(log.includes(new URL(ledger).password)).toBe(false)
  })

  it('a copy from files to PostgreSQL to the KurrentDB double and back is the same, byte for byte', async () => {
    const { ledger } = await record(
      process.env.FULL_PLAN ? 'forage' : studyFile(BULKY, 'seeds: range(4)'),
      '--workers',
      '1',
    )
    const places = [ledger, server.fresh(), double.fresh(), place()]
    for (const [index, target] of places.slice(1).entries()) {
      const { status, stdout, stderr } = await antelog([
        'copy',
        target,
        '--ledger',
        places[index]!,
        '--workers',
        '1',
      ])
      expect([status, stderr]).toEqual([0, ''])
      expect(stdout).not.toContain(new URL(server.url).password)
    }
    expect(filesOf(places[3]!)).toEqual(filesOf(ledger))
  })

  it('commands print what they print on files', async () => {
    const [ledger, remote] = [place(), server.fresh()]
    await runStudy(
      studyFile('await run.world(() => ({ step: (x) => x })).act(1); run.metric({ score: 1 })'),
      { ledger, workers: 1 },
    )
    await copy(remote, { ledger })
    for (const command of ['audit', 'ls', 'log', 'receipt run/trial/a/1@2']) {
      const [local, far] = await Promise.all(
        [ledger, remote].map((at) => antelog([...command.split(' '), '--ledger', at])),
      )
      expect([far!.status, far!.stderr, far!.stdout]).toEqual([0, local!.stderr, local!.stdout])
    }
  })

  it('loads no client but that of the store in use', async () => {
    const [ledger, remote] = [place(), server.fresh()]
    const source = `
      import { openLedger } from '${LIBRARY}'
      await (await openLedger(process.argv[1])).close()
      const { sharedObjects, workers } = process.report.getReport()
      console.log(JSON.stringify([workers.length, sharedObjects.some((path) => path.includes('@kurrent'))]))`
    const loaded = async (at: string) =>
      (await start(process.execPath, ['--input-type=module', '-e', source, at]).exit).json
    expect([await loaded(ledger), await loaded(remote), await loaded(double.fresh())]).toEqual([
      [0, false],
      [1, false],
      [1, true],
    ])
  })

  it('log --follow goes on after the crash', async () => {
    const ledger = server.fresh()
    const writer = writerAt(ledger)
    const { child, exit } = start(process.execPath, [
      COMMAND,
      'log',
      '--follow',
      '--type',
      'run.started',
      '--limit',
      '3',
      '--ledger',
      ledger,
    ])
    let seen = ''
    child.stdout!.on('data', (text) => {
      seen += text
    })
    for (const name of ['first', 'second']) {
      writeRun(writer, name)
      await until(() => seen.includes(`run/${name}`))
    }
    await postgres.crashAndRestart()
    writeRun(writer, 'third')
    expect(await exit).toMatchObject({ status: 0, stdout: expect.stringContaining('run/third') })
  })
})

describe('two processes that want the same runs', () => {
  const body = `
    const world = run.world(() => ({ step: (x) => x + 1 }))
    for (let step = 0; step < 12; step++) await world.act(step)
    run.metric({ score: run.random.int(100) })`
  const file = () => studyFile(body, 'seeds: range(6), sealed: true')

  it('share them by claims on the KurrentDB double', async () => {
    const [ledger, study] = [double.fresh(), studyFile(body, 'seeds: range(6)')]
    const both = await Promise.all(
      [1, 2].map(() => antelog(['run', study, '--workers', '1', '--json', '--ledger', ledger])),
    )
    const { outcome } = await runStudy(study, { ledger: place(), workers: 1 })
    expect(both.map(({ stderr }) => stderr)).toEqual(['', ''])
    // Each ledger has the same freeze, and so the same outcome.
    expect(both.map(({ json }) => json.outcome)).toEqual([outcome, outcome])
    expect(eventsOf(ledger).filter(({ type }) => type === 'run.noted')).toHaveLength(6)
  })

  it('settle them by conflicts where the store has no claims', async () => {
    class Unclaimed extends FileStore {
      override claim = () => () => {}
    }
    const [ledger, study] = [place(), file()]
    await freeze(study, { ledger })
    let losses = 0
    const both = await Promise.all(
      [1, 2].map(async () => {
        const writer = LedgerWriter.create(new Unclaimed(ledger))
        const send = writer.send.bind(writer)
        writer.send = (drafts, lost) => {
          send(drafts, lost)
          losses += lost?.size ?? 0
        }
        return recordStudy(writer, 'trial', { workers: 2 }).finally(() => writer.close())
      }),
    )
    const { outcome } = await runStudy(study, { ledger: place(), workers: 1 })
    expect(losses).toBeGreaterThan(0)
    expect(both.map((results) => results.outcome)).toEqual([outcome, outcome])
    expect(await verify({ ledger })).toMatchObject({ status: 'intact', uncertainActions: 0 })
  })
})
