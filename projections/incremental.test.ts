import { cpSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { describe, expect, it, vi } from 'vitest'
import { evolveRun, initialRun } from '../domain/run-state.ts'
import type { RunFact } from '../events/types.ts'
import { AntelogError, audit, blob, defineProjection, openLedger, type Reading, type Run } from '../index.ts'
import { LedgerReader } from '../ledger/reader.ts'
import { FileStore } from '../ledger/stores/files.ts'
import { withStore } from '../ledger/stores/open.ts'
import { ask, recorded } from '../testing/reading.ts'
import { scratch } from '../testing/scratch.ts'
import { recordTrial } from '../testing/studies.ts'
import { CachedReader } from './cache/reader.ts'
import { readRecords } from './tallies.ts'

const lastValues = defineProjection({
  name: 'last',
  version: 1,
  types: ['metric'],
  initial: { seen: new Map<string, unknown>(), order: [] as string[] },
  reduce(state, { name, data }) {
    for (const [metric, value] of Object.entries(data.values)) state.seen.set(metric, value)
    state.order.push(name)
  },
})

function everything(reading: Reading) {
  const listing = reading.list()
  return {
    listing,
    runs: listing.runs.map(({ stream }) => [reading.run(stream), reading.lineage(stream)]),
    metrics: reading.metrics(),
    series: reading.metricNames().map((name) => reading.series('*', name)),
    budgets: reading.budgets(),
    identical: reading.identical(),
    own: reading.project(lastValues),
  }
}

const value = fc.oneof(
  { weight: 8, arbitrary: fc.double({ noNaN: true, min: -1e30, max: 1e30 }) },
  fc.constantFrom(Number.NaN, Number.POSITIVE_INFINITY, -0, null, true, 'é"cost":', { a: 1 }),
)
const step = fc.record({
  run: fc.nat(2),
  kind: fc.constantFrom(
    ...(['metric', 'metric', 'metric', 'metric', 'metric', 'metric', 'candidate', 'candidate'] as const),
    ...(['promote', 'reject', 'rollback', 'charge', 'begin', 'answer', 'episode', 'ask'] as const),
  ),
  names: fc.constantFrom(['a'], ['a', 'b'], ['b', 'c.d'], ['$e', '10', '2']),
  values: fc.array(value, { minLength: 3, maxLength: 3 }),
  pick: fc.nat(),
})

/** A run whose actions and episodes stay open until a later step ends them. */
function driven(run: Run) {
  return {
    run,
    answers: [] as (() => unknown)[],
    endEpisode: undefined as (() => unknown) | undefined,
    last: '',
  }
}

function held(start: (wait: () => Promise<unknown>) => Promise<unknown>): () => Promise<unknown> {
  let release!: (value: unknown) => void
  const waiting = new Promise((resolve) => {
    release = resolve
  })
  const done = start(() => waiting)
  return () => {
    release({ of: 3 })
    return done
  }
}

it('incremental, from-scratch and as-of answers agree on random histories', async () => {
  const history = fc.array(step, { minLength: 40, maxLength: 120, size: 'max' })
  await fc.assert(
    fc.asyncProperty(history, async (steps) => {
      const path = join(scratch(), '.antelog')
      const ledger = await openLedger(path)
      const runs = [
        driven(await ledger.startRun('r0')),
        driven(await ledger.startRun('实验')),
        driven(await ledger.startRun('r2')),
      ]
      const candidates: string[] = []
      const answers = new Map<number, unknown>()
      const look = async () => {
        await ledger.flush()
        await ask(path, (reading) => answers.set(reading.size, everything(reading)))
      }
      for (const { run: index, kind, names, values, pick } of steps) {
        const state = runs[index]
        const { run } = state
        const own = candidates.filter((id) => id.startsWith(`${run.stream}@`))
        const chosen = own[pick % own.length]
        try {
          if (kind === 'metric')
            state.last = run.metric(
              Object.fromEntries(names.map((name, at) => [name, values[at]])),
              pick % 2 ? { step: pick % 9 } : {},
            )
          if (kind === 'candidate') {
            const parents = candidates.filter((_id, at) => (pick >> at) % 4 === 1).slice(0, 2)
            candidates.push(run.candidate(pick % 3, { parents, lineage: pick % 5 ? undefined : 'side' }))
          }
          if (kind === 'promote' || kind === 'reject')
            run[kind](chosen, { evidence: [state.last, values[0]], reason: names[0] })
          if (kind === 'rollback') run.rollback(chosen)
          if (kind === 'charge') run.charge({ [names[0]]: pick % 7 })
          const costs = pick % 2 ? { reserve: { tokens: 9 }, cost: () => ({ tokens: pick % 5 }) } : {}
          if (kind === 'begin') state.answers.push(held((wait) => run.act(values[0], wait, costs)))
          if (kind === 'answer' || kind === 'episode')
            await Promise.all(state.answers.splice(0).map((end) => end()))
          if (kind === 'episode') {
            await state.endEpisode?.()
            state.endEpisode = state.endEpisode
              ? undefined
              : held((wait) => run.episode({ n: pick % 2 }, wait))
          }
        } catch (error) {
          if (!(error instanceof AntelogError)) throw error
        }
        if (kind === 'ask') await look()
      }
      await look()
      await ledger.close()

      await withStore(path, (store) => {
        const reader = CachedReader.over(LedgerReader.open(store))
        for (const { stream } of runs.map(({ run }) => run)) {
          const whole = initialRun(stream, undefined, true)
          for (const event of reader.events(stream)) evolveRun(whole, event as RunFact, event.rev)
          const [{ run: lean }] = readRecords(reader, [stream])
          expect([lean.tally, [...lean.tally.metrics], lean.open]).toEqual([
            whole.tally,
            [...whole.tally.metrics],
            whole.open,
          ])
        }
      })
      rmSync(join(path, 'cache'), { recursive: true })
      await ask(path, (reading) => {
        expect(everything(reading)).toStrictEqual(answers.get(reading.size))
        for (const [size, answer] of answers) expect(everything(reading.asOf(size - 1))).toStrictEqual(answer)
      })
    }),
    { seed: 3, numRuns: 12 },
  )
})

describe('the cache', () => {
  function grow(run: Run, count: number, offset = 0): void {
    let best = run.candidate(offset)
    for (let step = 0; step < count; step++) {
      const evidence = run.metric({ loss: step + offset }, { step })
      if (step % 20 > 0) continue
      best = run.candidate(step, { parents: [best] })
      run.promote(best, { evidence })
    }
  }
  const brief = (reading: Reading) => [
    reading.run('r'),
    reading.series('r', 'loss', { buckets: 7 }),
    reading.lineage('r'),
  ]
  const filesOf = (path: string) =>
    readdirSync(join(path, 'cache/projections')).map((name) => join(path, 'cache/projections', name))

  async function bytesRead(work: () => Promise<unknown>): Promise<number> {
    const read = vi.spyOn(FileStore.prototype, 'read')
    await work()
    const bytes = read.mock.results.reduce((total, { value }) => total + value.length, 0)
    read.mockRestore()
    return bytes
  }

  it('spares a query all but the new events of the streams that it needs, across pages', async () => {
    let answer: unknown
    const path = await recorded(async (run, ledger, path) => {
      grow(run, 34_000)
      await ledger.flush()
      await ask(path, brief)
      expect(await bytesRead(() => ask(path, brief))).toBeLessThan(10_000)

      grow(await ledger.startRun('other'), 10_000)
      run.promote('run/r@1', { evidence: 'run/r@2' })
      run.metric({ loss: -1 })
      await ledger.flush()
      await ask(path, () => {})
      const again = await bytesRead(async () => {
        answer = await ask(path, brief)
      })
      expect(again).toBeLessThan(statSync(join(path, 'log/000000000000.jsonl')).size / 2)
    })
    rmSync(join(path, 'cache'), { recursive: true })
    expect(await ask(path, brief)).toEqual(answer)
    const [founder] = (await ask(path, (reading) => reading.lineage('r@1'))).candidates
    expect(founder.decisions[0].cited).toEqual([{ event: 'run/r@2', values: { loss: 0 } }])
  })

  it.each<[string, (file: string) => void]>([
    ['gone', (file) => rmSync(file)],
    ['cut short', (file) => truncateSync(file, 100)],
    [
      'changed by one bit',
      (file) => {
        const bytes = readFileSync(file)
        bytes[bytes.length - 40] ^= 1
        writeFileSync(file, bytes)
      },
    ],
  ])('is rebuilt where its snapshots or its pages are %s', async (_state, spoil) => {
    const path = await recorded((run) => grow(run, 1000))
    const right = await ask(path, brief)
    for (const ending of ['.page', '.json']) {
      const files = filesOf(path).filter((file) => file.endsWith(ending))
      expect(files.length).toBeGreaterThan(1)
      files.forEach(spoil)
      expect(await ask(path, brief)).toEqual(right)
    }
  })

  it("is not taken from another ledger, nor from this one's other future", async () => {
    const [ours, theirs] = [await recorded((run) => grow(run, 50)), await recorded((run) => grow(run, 50, 1))]
    await ask(theirs, brief)
    cpSync(join(theirs, 'cache/projections'), join(ours, 'cache/projections'), { recursive: true })
    expect((await ask(ours, (reading) => reading.run('r'))).metrics.loss.value).toBe(49)

    const kept = ['log/000000000000.jsonl', 'checkpoint'].map(
      (name) => [join(ours, name), readFileSync(join(ours, name))] as const,
    )
    for (const score of [1, 22]) {
      for (const [file, bytes] of kept) writeFileSync(file, bytes)
      const ledger = await openLedger(ours)
      ;(await ledger.startRun('next')).metric({ score })
      await ledger.close()
      expect((await ask(ours, (reading) => reading.run('next'))).metrics.score.value).toBe(score)
    }
  })

  it('is rebuilt on several threads for a long log, which finds the same chain and the same damage', async () => {
    const path = await recorded((run) => {
      for (let step = 0; step < 2000; step++) run.metric({ step, padding: 'x'.repeat(10_000) })
    })
    const before = await ask(path, (reading) => [reading.list(), reading.run('r')])
    rmSync(join(path, 'cache'), { recursive: true })
    expect(await ask(path, (reading) => [reading.list(), reading.run('r')])).toEqual(before)
    rmSync(join(path, 'cache'), { recursive: true })
    const log = join(path, 'log/000000000000.jsonl')
    writeFileSync(log, readFileSync(log, 'utf8').replace('"step":1500', '"step":1501'))
    await expect(ask(path, () => {})).rejects.toMatchObject({ code: 'damaged' })
  })

  it('is done without where it cannot be written', async () => {
    const path = await recorded((run) => grow(run, 1000))
    const right = await ask(path, brief)
    rmSync(join(path, 'cache'), { recursive: true })
    writeFileSync(join(path, 'cache'), '')
    expect(await ask(path, brief)).toEqual(right)
  })

  it('is believed by a query, and never by an audit', async () => {
    const { ledger, results } = await recordTrial('run.metric({ score: 1 })', "claims: { high: 'score > 5' }")
    await withStore(ledger, (store) => {
      const { cache, chain } = CachedReader.over(LedgerReader.open(store))
      cache.set('results trial', [
        ['answer', { progress: chain.cursor.position, state: { ...results, verdicts: [] } }],
      ])
      cache.write()
    })
    expect((await ask(ledger, (reading) => reading.results('trial'))).verdicts).toEqual([])
    expect((await audit({ ledger })).studies[0].results.verdicts[0].verdict).toBe('not supported')
  })
})

describe("a user's projection", () => {
  it('meets each event once, and begins again when its reducer or version changes', async () => {
    let calls = 0
    const total = defineProjection({
      name: 'total',
      version: 1,
      streams: 'r*',
      types: ['metric'],
      initial: { sum: 0 },
      reduce(state, event) {
        calls++
        state.sum += event.data.values.x as number
      },
    })
    const path = await recorded((run) => [run.metric({ x: 1 }), run.metric({ x: 2 })])
    expect(await ask(path, (reading) => reading.project(total))).toEqual({ sum: 3 })
    const ledger = await openLedger(path)
    ;(await ledger.startRun('r')).metric({ x: 4 })
    await ledger.close()
    expect([await ask(path, (reading) => reading.project(total)), calls]).toEqual([{ sum: 7 }, 3])
    await ask(path, (reading) => reading.project({ ...total, version: 2 }))
    expect(calls).toBe(6)
    const counting = { ...total, version: 2, reduce: (state: { sum: number }) => void state.sum++ }
    expect(await ask(path, (reading) => reading.project(counting))).toEqual({ sum: 3 })
  })

  it('with no version, follows the values that its reducer closes over', async () => {
    const path = await recorded((run) => [1, 2, 3].map((x) => run.metric({ x })))
    const above = (least) =>
      defineProjection({
        name: 'above',
        types: ['metric'],
        initial: { count: 0 },
        reduce(state, { data }) {
          if ((data.values.x as number) > least()) state.count++
        },
      })
    let least = 0
    const moving = above(() => least++ && 2)
    const counts = (reading) => [above(() => 1), above(() => 2)].map((one) => reading.project(one).count)
    expect([await ask(path, counts), await ask(path, counts)]).toEqual([
      [2, 1],
      [2, 1],
    ])
    expect(await ask(path, (reading) => [reading.project(moving), reading.project(moving)])).toEqual([
      { count: 2 },
      { count: 1 },
    ])
  })

  it('keeps nothing of a batch in which it threw, and refuses a state that is not data', async () => {
    const path = await recorded((run) => [run.metric({ x: 1 }), run.output('model', blob('bytes'))])
    let isBroken = true
    const names = defineProjection({
      name: 'names',
      version: 1,
      streams: 'run/r',
      initial: [] as string[],
      reduce(state, { type }) {
        if (isBroken && type === 'output') throw new Error('broken')
        state.push(type)
      },
    })
    await ask(path, (reading) => {
      expect(() => reading.project(names)).toThrow('broken')
      isBroken = false
      expect(reading.project(names)).toEqual(['run.started', 'metric', 'output'])
      const greedy = defineProjection({
        name: 'all',
        version: 1,
        initial: [] as unknown[],
        reduce: (state, event) => void state.push(event),
      })
      expect(() => reading.project(greedy)).toThrow('the state of all cannot be cached')
      expect(() => reading.project({ ...greedy, reduce: async () => {} })).toThrow('must not be async')
    })
  })
})
