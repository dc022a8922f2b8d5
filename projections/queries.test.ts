import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { fromJson, openLedger, runStudy } from '../index.ts'
import { antelog, COMMAND, start } from '../testing/command.ts'
import { forge } from '../testing/forge.ts'
import { ask, recorded } from '../testing/reading.ts'
import { freezeRefereed } from '../testing/refereed.ts'
import { scratch } from '../testing/scratch.ts'
import { recordTrial, studyFile } from '../testing/studies.ts'
import type { MetricsTable, Series } from './index.ts'

describe('metrics', () => {
  it('case 1: six special values stay distinct in tables, series and thinned charts', async () => {
    const six = [1, Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY, -0, null]
    const ledger = await recorded(async (run) => {
      for (const x of six) await run.episode({}, () => run.metric({ x }))
    })
    const call = async (...args: string[]) =>
      (await antelog(['metrics', 'r', 'x', '--ledger', ledger, ...args])).stdout
    const { rows } = fromJson(await call('--by', 'episode', '--json')) as MetricsTable
    expect(rows.filter(({ labels }) => labels.episode).map(({ values }) => values[0])).toEqual(six)
    const { series } = fromJson(await call('--buckets', '1', '--json')) as { series: Series[] }
    expect(series[0].points.map(({ value }) => value)).toEqual(six)
    expect((await call('--series')).match(/\S+(?= {2}run\/r@)/g)).toEqual([
      '1',
      'NaN',
      'Infinity',
      '-Infinity',
      '-0',
      'missing',
    ])
    expect((await ask(ledger, (reading) => reading.metrics('r'))).rows[0].values).toEqual([null])
  })

  it('case 8: steps that repeat or come late are all kept, in the order of recording', async () => {
    const steps = [...Array(213).keys(), ...Array.from({ length: 101 }, (_, at) => 200 + at), 50]
    const ledger = await recorded((run) => steps.map((step, at) => run.metric({ loss: at }, { step })))
    await ask(ledger, (reading) => {
      const [{ points }] = reading.series('r', 'loss')
      expect(points.map(({ step, value, event }) => [step, value, event])).toEqual(
        steps.map((step, at) => [step, at, `run/r@${at + 1}`]),
      )
      expect(reading.series('r', 'loss', { from: 50, to: 50 })[0].points.map(({ value }) => value)).toEqual([
        50, 314,
      ])
    })
    expect(
      (await antelog(['metrics', 'r', 'loss', '--series', '--ledger', ledger])).stdout.match(/run\/r@/g),
    ).toHaveLength(315)
  })

  it('case 18: keeps a single spike and a single dip when it thins a series', async () => {
    const special = new Map([
      [33_333, 50],
      [32_768, -50],
    ])
    const ledger = await recorded((run) => {
      for (let step = 0; step < 40_000; step++)
        run.metric({ a: 0, loss: special.get(step) ?? step % 7 }, { step })
    })
    const [{ count, points }] = await ask(ledger, (reading) => reading.series('r', 'loss', { buckets: 100 }))
    expect([count, points[0].step, points.at(-1)!.step]).toEqual([40_000, 0, 39_999])
    expect(points.length).toBeLessThanOrEqual(202)
    expect(points.filter(({ value }) => Math.abs(value!) > 6).map(({ event }) => event)).toEqual([
      'run/r@32769',
      'run/r@33334',
    ])
  })

  it('case 20: a contrast is over seeds, and never pools conditions', async () => {
    const { ledger } = await recordTrial(
      `const arm = run.arm
       run.world(({ seed, metric }) => ({ close: () => metric({ score: arm === 'a' ? GAPS[Number(seed)] : 0 }) }))`,
      "arms: ['a', 'b'], conditions: ['c1', 'c2', 'c3', 'c4', 'c5'], seeds: range(12)",
      'const GAPS = [5, -3, 4, -2, 6, -4, 3, -1, 2, -2, 4, 0]',
    )
    const contrast = { label: 'arm', first: 'a', second: 'b' }
    const { rows } = await ask(ledger, (reading) =>
      reading.metrics('trial', { values: ['score'], contrast, by: [] }),
    )
    expect(rows).toHaveLength(1)
    expect(rows[0].values.map((value) => Number(Number(value).toFixed(3)))).toEqual([1, -1.167, 3.167, 12])
    expect([rows[0].events[0].length, rows[0].contrasts.length, rows[0].contrasts[0].points.length]).toEqual([
      120, 1, 12,
    ])
    const { stdout } = await antelog([
      'metrics',
      'trial',
      'score',
      '--contrast',
      'arm=a,b',
      '--by',
      'none',
      '--ledger',
      ledger,
    ])
    expect(stdout).toMatch(/ 1 +-1\.167 +3\.167 +12\n/)
  })

  it('filters and groups by the labels of runs and episodes, and names the events read', async () => {
    const path = await recorded(async (_run, ledger) => {
      for (const rate of [1, 2]) {
        const run = await ledger.startRun('tuning', { labels: { rate } })
        for (const stage of ['train', 'test'])
          await run.episode({ stage }, () => run.metric({ 'train/loss': rate * stage.length }))
        if (rate === 1) await run.finish()
      }
    })
    await ask(path, (reading) => {
      expect(
        reading.metrics('tuning*', { values: ['train/loss'], by: ['rate'], where: 'stage=test' }),
      ).toMatchObject({
        rows: [
          { labels: { rate: '1' }, values: [4], events: [['run/tuning@5']] },
          { labels: { rate: '2' }, values: [8], events: [['run/tuning.2@5']] },
        ],
        unsettled: [{ run: 'run/tuning.2', status: 'unfinished' }],
      })
      expect(reading.series('*', 'train/loss', { where: 'rate=2, stage=train' })).toMatchObject([
        { run: 'run/tuning.2', points: [{ value: 10, episode: 0 }] },
      ])
    })
    for (const [args, hint] of [
      [['tunning'], 'Did you mean "tuning"'],
      [['tuning', 'train/los'], 'Did you mean "train/loss"'],
      [['tuning', 'train/los', '--series'], 'Did you mean "train/loss"'],
      [['tuning', '--by', 'stag'], 'Did you mean "stage"'],
      [['tuning', '--where', 'stage=tset'], 'Did you mean "test"'],
      [['tuning', 'mean('], 'at the end'],
    ] as const) {
      expect(await antelog(['metrics', ...args, '--ledger', path])).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(hint),
      })
    }
  })
})

describe('budgets', () => {
  it('sets each unit against its budget, and says where arms that should match do not', async () => {
    const { ledger } = await recordTrial(
      "run.charge({ scores: 4, steps: run.arm === 'a' ? 1 : 2 })",
      `arms: ['a', 'b'], seeds: [1, 2], budget: { scores: 5 },
       claims: { fair: 'all(spent.steps[arm=a] == spent.steps[arm=b] by seed) and spent.scores > 0' }`,
    )
    await ask(ledger, (reading) => {
      const { lines, matches } = reading.budgets('trial')
      expect(lines.map(({ unit, labels, spent, frozen }) => [unit, labels.arm, spent, frozen])).toEqual([
        ['scores', 'a', 8, 10],
        ['scores', 'b', 8, 10],
        ['steps', 'a', 2, null],
        ['steps', 'b', 4, null],
      ])
      expect(lines[0].events).toEqual(['run/trial/a/1@2', 'run/trial/a/2@2'])
      expect(matches).toMatchObject([{ claim: 'fair', holds: false, comparisons: [{ held: 0, total: 2 }] }])
      expect(reading.budgets('trial', { match: ['a', 'b'] }).matches.map(({ holds }) => holds)).toEqual([
        true,
        false,
      ])
      expect(() => reading.budgets('trial', { match: ['a', 'c'] })).toThrow('there is no arm "c"')
    })
    expect((await antelog(['budgets', 'trial', '--ledger', ledger])).stdout).toContain('DIFFER (claim fair)')
  })

  it('keeps uncertain charges apart', async () => {
    await recorded(() => {})
    const event = (type: string, data: object) => ({ stream: 'run/r', type, data })
    const commit = event('commit', { action: 1, reserve: { tokens: 100 } })
    const ledger = forge([
      event('run.started', {}),
      ...[commit, event('receipt', { of: 1, consequence: 1, cost: { tokens: 7 } })],
      ...[commit, event('receipt', { of: 3, consequence: null, uncertain: true })],
      commit,
    ])
    expect((await ask(ledger, (reading) => reading.budgets())).lines).toMatchObject([
      { unit: 'actions', spent: 1, uncertain: 2 },
      { unit: 'tokens', spent: 7, uncertain: 200, uncertainEvents: ['run/r@3', 'run/r@5'] },
    ])
    const broken = forge([
      event('run.started', {}),
      event('receipt', { of: 9, consequence: 1, cost: { tokens: 1 } }),
    ])
    expect(await antelog(['budgets', '--ledger', broken])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('run/r@1 makes no sense'),
    })
  })
})

describe('diff and exposure', () => {
  const body = (note: string, score: number) =>
    `const first = run.candidate(1); ${note}; run.promote(first); run.metric({ score: ${score} }); run.output('best', first)`
  const fields = "seeds: [1, 2], claims: { high: 'score > 2' }"

  it('shows that a correction changed a trace and no outcome, and then one that changed both', async () => {
    const { ledger } = await recordTrial(body("run.metric({ note: 'teh' })", 3), fields)
    await runStudy(studyFile(body("run.metric({ note: 'the' })", 3), fields), { ledger, workers: 1 })
    await runStudy(
      studyFile(body("run.metric({ note: 'teh' }); run.charge({ steps: 1 })", 1), `${fields}, seeds: [2, 3]`),
      { ledger, workers: 1 },
    )
    await ask(ledger, (reading) => {
      expect(reading.diff('trial', 'trial.2')).toMatchObject({
        isSame: false,
        isOutcomeSame: true,
        runs: { compared: 2, differing: 2 },
        first: {
          a: { event: 'run/trial/a/1@2', value: 'teh' },
          b: { event: 'run/trial.2/a/1@2', value: 'the' },
        },
        fields: [{ field: 'metric.values.note', count: 2 }],
        sources: [{ path: 'trial.ts', change: 'changed' }],
        plan: [],
      })
      const other = reading.diff('trial', 'trial.3')
      expect(other).toMatchObject({
        isOutcomeSame: false,
        first: { field: 'type', a: { value: 'promotion' }, b: { value: 'charge' } },
        onlyInA: ['run/trial/a/1'],
        onlyInB: ['run/trial.3/a/3'],
        verdicts: [{ field: 'high', a: { value: 'supported' }, b: { value: 'not supported' } }],
      })
      expect(other.fields.map(({ field }) => field).sort()).toEqual(['charge', 'metric.values.score'])
      expect(other.outcomes.map(({ field }) => field)).toEqual(['score', 'spent.steps'])
      expect(() => reading.diff('trial', 'trial/a/1')).toThrow('not of one kind')

      const { studies, uses } = reading.exposure('toy')
      expect(studies.map(({ label }) => label)).toEqual(['first use', 'replication', 'replication'])
      expect(uses.filter(({ seed }) => seed === '2').map(({ event }) => event)).toEqual([
        'run/trial/a/2@0',
        'run/trial.2/a/2@0',
        'run/trial.3/a/2@0',
      ])
      expect(Math.abs(Date.parse(uses[0].time!) - Date.now())).toBeLessThan(600_000)
      expect(reading.asOf('study/trial.2@0').exposure().uses).toHaveLength(2)
      expect(reading.asOf('trial/a/1@3').results('trial')).toMatchObject({
        runs: { completed: 0 },
        verdicts: [],
      })
    })
    expect((await antelog(['diff', 'trial', 'trial.2', '--ledger', ledger])).stdout).toContain(
      'the trace differs, and no outcome does',
    )
  })

  it('counts the seeds that a referee drew, and not those listed in their place', async () => {
    const { ledger, file, referee, serve } = await freezeRefereed()
    const server = await serve()
    await runStudy(file, { ledger, referee, refereeUrl: server.url, workers: 1 }).finally(() =>
      server.close(),
    )
    const drawn = await ask(ledger, (reading) => {
      const [{ data, position }] = reading.events({ types: ['referee.revealed'] })
      expect(reading.asOf(position - 1).exposure().uses).toMatchObject([{ seed: null }])
      expect(reading.exposure().uses).toMatchObject([{ seed: data.seeds[1] }])
      return data.seeds[1]
    })
    const labelWith = async (seed: string) =>
      (await runStudy(studyFile('', `seeds: ['${seed}']`), { ledger, workers: 1 })).exposure.label
    expect([await labelWith('1'), await labelWith(drawn)]).toEqual(['first use', 'replication'])
  })

  it('compares two ledgers, and a run that ends early', async () => {
    const record = (...losses: number[]) => recorded((run) => losses.map((loss) => run.metric({ loss })))
    const [one, same, short] = [
      await record(Number.NaN, 0),
      await record(Number.NaN, 0),
      await record(Number.NaN),
    ]
    expect((await antelog(['diff', one, same, '--json'])).json).toMatchObject({
      kind: 'ledgers',
      isSame: true,
    })
    expect(
      (await antelog(['diff', 'r', 'r', '--ledger', one, '--other', short, '--json'])).json,
    ).toMatchObject({
      isSame: false,
      first: { a: { event: 'run/r@2' }, b: { event: null } },
      outcomes: [{ field: 'loss' }],
    })
  })
})

describe('as of, and the log', () => {
  it('answers as of a checkpoint, however its file was saved, and refuses one that is not of this log', async () => {
    let checkpoint = ''
    const path = await recorded(async (run, ledger) => {
      run.metric({ loss: 1 })
      checkpoint = await ledger.checkpoint()
      run.metric({ loss: 2 })
    })
    const show = (text: string) =>
      antelog(['show', 'r', '--json', '--ledger', path, '--as-of', join(scratch({ note: text }), 'note')])
    expect((await show(`\ufeff${checkpoint.replaceAll('\n', '\r\n')}\r\n`)).json.metrics.loss.value).toBe(1)
    const foreign = readFileSync(join(await recorded(() => {}), 'checkpoint'), 'utf8')
    expect(await show(foreign)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('the checkpoint is of'),
    })
    expect((await show(checkpoint.replace(/\n.{43}=\n/, `\n${'A'.repeat(43)}=\n`))).status).toBe(1)
    await ask(path, (reading) => {
      expect(reading.run('r').metrics.loss.value).toBe(2)
      expect(() => reading.asOf(reading.size)).toThrow('there is no position')
      expect(() => reading.asOf('yesterday')).toThrow('expected a position')
    })
  })

  it('follows streams that are yet to begin, and gives each event once', async () => {
    const path = await recorded((run) => run.metric({ n: 0 }))
    const { child, exit } = start(process.execPath, [
      COMMAND,
      'log',
      'r*',
      '--type',
      'metric',
      '-f',
      '--limit',
      '3',
      '--json',
      '--ledger',
      path,
    ])
    await once(child.stdout!, 'data')
    const followed = ask(path, async (reading) => {
      const names: string[] = []
      for await (const { name } of reading.follow({ types: ['metric'] })) if (names.push(name) === 3) break
      return names
    })
    const ledger = await openLedger(path)
    const run = await ledger.startRun('r')
    for (const n of [1, 2]) {
      run.metric({ n })
      await run.flush()
    }
    await ledger.close()
    const lines = (await exit).stdout.trim().split('\n')
    expect(lines.map((line) => JSON.parse(line).data.values.n)).toEqual([0, 1, 2])
    expect(await followed).toEqual(['run/r@1', 'run/r.2@1', 'run/r.2@2'])
  })
})
