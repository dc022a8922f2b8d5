import { beforeAll, describe, expect, it } from 'vitest'
import type { Lineage } from '../../index.ts'
import { antelog } from '../../testing/command.ts'
import { ask, recorded } from '../../testing/reading.ts'
import { recordTrial } from '../../testing/studies.ts'

const idsOf = ({ candidates }: Lineage) => candidates.map(({ id }) => id)

describe('case 17: B from A is promoted, C rejected, D made from B and C, then a rollback to A', () => {
  let [path, A, B, C, D, E, F] = ['', '', '', '', '', '', '']
  const lineage = (...args: string[]) => antelog(['lineage', '--ledger', path, ...args])
  beforeAll(async () => {
    path = await recorded(async (run, ledger) => {
      A = run.candidate({ w: 1 })
      run.charge({ steps: 10 })
      B = run.candidate({ w: 2 }, { parents: [A] })
      await run.probe('score', () => 0.5)
      run.promote(B, { evidence: [run.metric({ gain: 0.5 })] })
      run.charge({ steps: 200 })
      C = run.candidate({ w: 3 }, { parents: [A] })
      run.reject(C, { reason: 'too "slow"\n] --> x', evidence: { gain: Number.NaN } })
      run.charge({ steps: 3000 })
      D = run.candidate({ w: 4 }, { parents: [B, C] })
      run.promote(D)
      run.rollback(A, { reason: 'regressed' })
      E = run.candidate('critic', { lineage: 'side' })
      F = (await ledger.startRun('heir')).candidate({ w: 2 }, { parents: [D] })
    })
  })

  it('loses nothing, and never cuts an ancestry short', () =>
    ask(path, (reading) => {
      const { candidates, rollbacks } = reading.lineage(F)
      expect(candidates.map(({ id, status }) => [id, status])).toEqual([
        [A, 'restored'],
        [B, 'promoted'],
        [C, 'rejected'],
        [D, 'rolled back'],
        [F, 'undecided'],
      ])
      expect(candidates[1].decisions[0].cited).toEqual([{ event: 'run/r@6', values: { gain: 0.5 } }])
      expect(candidates[2].decisions[0].evidence).toEqual({ gain: Number.NaN })
      expect(rollbacks).toEqual([{ event: 'run/r@14', lineage: 'main', from: D, to: A, reason: 'regressed' }])
      expect(idsOf(reading.lineage('r'))).toEqual([A, B, C, D, E])
      expect(idsOf(reading.descendants(C))).toEqual([C, D, F])
      expect(idsOf(reading.commonAncestors(B, C))).toEqual([A])
      expect(idsOf(reading.commonAncestors(F, C))).toEqual([C])
      expect(idsOf(reading.commonAncestors(A, E))).toEqual([])
    }))

  it('has one incumbent at each event', () =>
    ask(path, (reading) => {
      const at = (rev: number) => reading.incumbents(`r@${rev}`).map(({ id }) => id)
      expect([0, 1, 6, 7, 10, 13, 14, 15].map(at)).toEqual([[], [A], [A], [B], [B], [D], [A], [A, E]])
      expect(reading.incumbents('heir')).toEqual([{ run: 'run/heir', lineage: 'main', id: D, since: F }])
      expect(reading.asOf('r@13').run('r').incumbents).toEqual({ main: D })
      expect(() => at(16)).toThrow('Its stream ends at run/r@15')
    }))

  it('finds twins and rejections, and what a line cost', () =>
    ask(path, (reading) => {
      expect(reading.identical(F).map(({ candidates }) => candidates)).toEqual([[B, F]])
      expect(reading.identical('r')).toEqual([])
      expect(reading.rejections()).toMatchObject([
        { count: 1, rejections: [{ event: 'run/r@10', candidate: C }] },
      ])
      expect(reading.lineCost(B)).toEqual({
        of: B,
        line: { candidates: [A, B], cost: { steps: 10, probes: 1 } },
        rejected: { candidates: [C], cost: { steps: 200 } },
        total: { steps: 210, probes: 1 },
      })
      // C is an ancestor of D, and is counted once.
      expect(reading.lineCost(D).total).toEqual({ steps: 3210, probes: 1 })
    }))

  it('is drawn with every edge, and with recorded text as text', async () => {
    const [dot, mermaid] = [
      (await lineage(D, '--format', 'dot')).stdout,
      (await lineage(D, '--format', 'mermaid')).stdout,
    ]
    expect(dot.match(/n\d -> n\d/g)).toEqual(['n0 -> n1', 'n0 -> n2', 'n1 -> n3', 'n2 -> n3', 'n3 -> n0'])
    expect(dot).toContain(String.raw`rejected\ntoo \"slow\"\\n] --> x"`)
    expect(mermaid.match(/-->/g)).toHaveLength(4)
    expect(mermaid).toContain('too #34;slow#34;#92;n#93; --#62; x')
    expect((await lineage(D)).stdout).toContain(`● ${D}  rolled back, also from ${C}`)
  })

  it('exits 2 with a near match for what is not there', async () => {
    expect(await lineage('r@2')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`Did you mean "${A}"`),
    })
    expect(await lineage('hier@1')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Did you mean "heir"'),
    })
    expect(await lineage('r', '--cost')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('not a candidate'),
    })
    expect((await lineage('r', '--rejections', '--format', 'dot')).status).toBe(2)
  })
})

it("gives a frozen gate's evidence and thresholds", async () => {
  const { ledger } = await recordTrial(
    `const first = run.candidate(0)
     run.judge(run.candidate(1, { parents: [first] }), [run.metric({ gain: 0.5, loss: NaN })])`,
    "gates: { main: 'gain > 0.005 and loss <= 0.1' }",
  )
  const { candidates } = await ask(ledger, (reading) => reading.lineage('trial'))
  expect(candidates[1].decisions).toMatchObject([
    {
      type: 'rejection',
      gate: 'gain > 0.005 and loss <= 0.1',
      checks: [
        { test: 'gain > 0.005', left: 0.5, right: 0.005, holds: true },
        { test: 'loss <= 0.1', left: Number.NaN, right: 0.1, holds: null },
      ],
    },
  ])
})

it('answers a line 100,000 deep whole, in a tree whose indent does not grow', async () => {
  let last = ''
  const path = await recorded((run) => {
    last = run.candidate(0)
    for (let depth = 1; depth < 100_000; depth++) {
      if (depth % 1000 === 0) run.reject(run.candidate(-depth, { parents: [last] }))
      last = run.candidate(depth, { parents: [last] })
    }
    run.promote('run/r@2')
  })
  const { candidates } = (await antelog(['lineage', last, '--ledger', path, '--json'])).json
  expect([candidates.length, candidates[1].status]).toEqual([100_000, 'promoted'])
  const lines = (await antelog(['lineage', 'r@1', '--descendants', '--ledger', path])).stdout.split('\n')
  expect(lines.filter((line) => /^(●|├─○) /.test(line))).toHaveLength(100_099)
})
