import * as fc from 'fast-check'
import * as E from 'fp-ts/lib/Either.js'
import { describe, expect, test } from 'vitest'
import { judgeClaims } from './claim.ts'
import { datasetOf, evaluate } from './expression/evaluate.ts'
import { parseChecked, parseExpression, parseTest } from './expression/parse.ts'
import { emptyTally, rowOf, tallyMetrics } from './tally.ts'

function tally(labels, values, { status = 'completed', episodes = [], spent = {} } = {}) {
  const made = {
    ...emptyTally(labels),
    stream: Object.values(labels).join('/'),
    status,
    spent: new Map(Object.entries(spent)),
  }
  tallyMetrics(made, values, 1)
  return {
    ...made,
    episodes: episodes.map(([own, metrics], at) => tally({ ...labels, episode: `${at}`, ...own }, metrics)),
  }
}

const numberOf = (text, runs) => evaluate(parseChecked(text), datasetOf(runs.map(rowOf)))
const judge = (claims, runs, budget = {}) =>
  judgeClaims(
    {
      claims: claims.map((claim, at) => ({
        name: `c${at}`,
        requires: [],
        ...(typeof claim === 'string' ? { test: claim } : claim),
      })),
      phases: [{ budget }] as never,
    },
    runs,
  )
const verdictOf = (test, runs) => judge([test], runs)[0].verdict

test('case 20: conditions are averaged within a seed, and never pooled', () => {
  const runs = [5, -3, 4, -2, 6, -4, 3, -1, 2, -2, 4, 0].flatMap((gain, seed) =>
    [...'vwxyz'].flatMap((condition) => [
      tally({ arm: 'a', condition, seed: `${seed}` }, { score: 10 + gain }),
      tally({ arm: 'b', condition, seed: `${seed}` }, { score: 10 }),
    ]),
  )
  const [{ verdict, contrasts }] = judge(['lower(score[arm=a] - score[arm=b]) > 0'], runs)
  expect(verdict).toBe('not supported')
  expect([contrasts[0].n, contrasts[0].lower.toFixed(3), contrasts[0].upper.toFixed(3)]).toEqual([
    12,
    '-1.167',
    '3.167',
  ])
})

describe('over two arms and two seeds', () => {
  const runs = [
    tally({ arm: 'a', seed: '1' }, { x: 1, won: true, 'a/b': 2 }, { spent: { actions: 4 } }),
    tally({ arm: 'a', seed: '2' }, { x: 3, won: false, 'a/b': 2 }),
    tally({ arm: 'b', seed: '1' }, { x: 10, won: true, 'a/b': 2, only: 1 }),
    tally({ arm: 'b', seed: '2' }, { x: 30, won: true, 'a/b': 2, only: null }),
  ]
  test.each([
    ['x', 11],
    ['1 + 2 * 3 - -4 / 2', 9],
    ['x[arm=a] + `a/b`', 4],
    ['max(x[arm!=b])', 3],
    ['min(x by arm)', 2],
    ['sum(x[arm=a|b, seed=2])', 33],
    ['max(x[arm=b] - x[arm=a] by seed)', 27],
    ['count(won == 1)', 3],
    ['count(only)', 1],
    ['sum(spent.actions)', 4],
    ['sqrt(abs(-16))', 4],
    ['only[arm=b]', null],
    ['only[arm=b] ?? 3', 2],
    ['mean(x[arm=a] - x[arm=b])', null],
    ['x[seed=9]', undefined],
    ['all(x[arm=a] < 5)', true],
    ['all(x < 5)', false],
    ['any(x > 20) and not x > 20', true],
    ['atLeast(2, max(x) > 2 by arm)', true],
    ['atLeast(3, max(x) > 2 by arm)', false],
    ['only > 0 or x > 0', true],
    ['only > 0 and x > 0', null],
    ['only > 0 and x < 0', false],
  ])('%s is %s', (text, value) => expect(numberOf(text, runs)).toBe(value))

  test('a claim that cites another needs its evidence too', () => {
    const findings = judge(
      [{ test: 'x > 0', requires: ['blind'] }, 'claim.c0 and x > 1', 'not claim.c0'],
      runs,
    )
    expect(findings.map(({ verdict }) => verdict)).toEqual(['conditional', 'conditional', 'not supported'])
    expect(findings[1].requires).toEqual(['blind'])
  })
})

test('case 1: NaN and null pass no claim, however it is put', () => {
  for (const x of [Number.NaN, null]) {
    for (const text of ['x > 0', 'x <= 0', 'not x > 0', 'x != 0', 'max(x) < 1']) {
      expect(verdictOf(text, [tally({ seed: '1' }, { x }), tally({ seed: '2' }, { x: 0 })])).toBe(
        'inconclusive',
      )
    }
  }
})

test('a failed run makes the claims that read it inconclusive, and no others', () => {
  const runs = [tally({ arm: 'a' }, { x: 1 }), tally({ arm: 'b' }, { x: 1 }, { status: 'failed' })]
  expect(judge(['x > 0', 'any(x > 0)', 'x[arm=a] > 0'], runs)).toMatchObject([
    { verdict: 'inconclusive', cause: 'b failed' },
    { verdict: 'inconclusive' },
    { verdict: 'supported' },
  ])
})

describe('episodes', () => {
  const whole = tally(
    { seed: '1' },
    {},
    {
      episodes: [
        [{ stage: 'train' }, { r: 0 }],
        [{ stage: 'test' }, { r: 2 }],
        [{ stage: 'test' }, { r: 4 }],
      ],
    },
  )
  const exhausted = tally(
    { seed: '2' },
    {},
    { status: 'exhausted', episodes: [[{ stage: 'train' }, { r: 9 }]] },
  )

  test('become the rows when a label or a metric of theirs is named', () => {
    expect(
      ['r', 'max(r[stage=test])', 'count(r[stage=test] > 1)', 'min(r by stage)'].map((text) =>
        numberOf(text, [whole]),
      ),
    ).toEqual([2, 4, 2, 0])
  })

  test('a run that used up its budget before them stays in the denominator', () => {
    expect(numberOf('mean(r[stage=test] by seed)', [whole, exhausted])).toBe(null)
    expect(numberOf('mean(r[stage=test] ?? 0 by seed)', [whole, exhausted])).toBe(1.5)
    expect(numberOf('all(r[stage=test] > 1)', [whole, exhausted])).toBe(null)
    expect(numberOf('mean(r[stage=train] by seed)', [whole, exhausted])).toBe(4.5)
    expect(numberOf('all(r[stage=train] >= 0)', [whole, exhausted])).toBe(true)
  })
})

test.each([
  ['x >', 'at the end'],
  ['meen(x) > 0', 'expected a function (mean, median'],
  ['x[arm] > 0', 'expected "=" or "!=" at column 6'],
  ['x', 'expected a test'],
  ['all(x)', 'expected a test'],
  ['atLeast(x > 0)', 'expected a count'],
  ['lower(95, x) > 0', 'expected a level'],
  ['x = 1', 'Did you mean "=="?'],
  [`${'('.repeat(500)}x`, 'nested more than 64'],
  [`${'x+'.repeat(2000)}x > 0`, 'more than 1000 terms'],
])('a wrong expression is refused: %#', (text, cause) => {
  expect(E.getOrElseW((left) => left)(parseTest(text))).toContain(cause)
})

test('no text crashes the parser or the evaluator', () => {
  const token = fc.constantFrom(
    ...'x y 1 0.5 ( ) [ ] , = != < + - * / ?? | arm a by not and or mean( lower( all( atLeast(1, count( ` claim.c __proto__'.split(
      ' ',
    ),
  )
  const runs = [tally({ arm: 'a', seed: '1' }, { x: 1 }, { episodes: [[{}, { y: 2 }]] })]
  let parsed = 0
  const property = fc.property(fc.array(token, { maxLength: 7 }), (tokens) => {
    if (E.isLeft(parseExpression(tokens.join(' ')))) return
    parsed++
    expect(['number', 'boolean', 'object', 'undefined']).toContain(typeof numberOf(tokens.join(' '), runs))
  })
  fc.assert(property, { seed: 7, numRuns: 10 * Number(process.env.FUZZ_RUNS ?? 1000) })
  expect(parsed).toBeGreaterThan(100)
})

test.each([
  ['los < 1', 'no run recorded los as a number; the nearest name is loss'],
  ['rewards > 0', 'no run recorded rewards as a number; the nearest name is reward'],
  ['temperature > 0', 'no run recorded temperature as a number'],
  ['loss < 1', 'loss has no value at seed=2'],
])('%s is inconclusive because %s', (text, cause) => {
  const runs = [
    tally({ seed: '1' }, { loss: 0 }),
    tally({ seed: '2' }, {}, { episodes: [[{}, { reward: 1 }]] }),
  ]
  expect(judge([text], runs)).toMatchObject([{ verdict: 'inconclusive', cause }])
})

describe('a name that means nothing makes a claim inconclusive', () => {
  const runs = [
    tally(
      { arm: 'a' },
      {},
      {
        spent: { tokens: 3 },
        episodes: [
          [{ stage: 'x' }, { gain: 5 }],
          [{ stage: 'y' }, { gain: -1 }],
        ],
      },
    ),
  ]

  test.each([
    ['all(gain > 0 by stag)', 'no run or episode has the label stag; the nearest name is stage'],
    ['gain[stge!=x] > 0', 'no run or episode has the label stge; the nearest name is stage'],
    ['spent.token < 1', 'no budget or cost names the unit token; the nearest name is tokens'],
  ])('%s', (test, cause) => {
    expect(judge([test], runs)[0]).toMatchObject({ verdict: 'inconclusive', cause, comparisons: [] })
  })

  test('but a unit that is built in or budgeted is 0 where it was never charged', () => {
    const findings = judge(['spent.probes == 0', 'spent.calls == 0'], runs, { calls: 9 })
    expect(findings.map(({ verdict }) => verdict)).toEqual(['supported', 'supported'])
  })
})

test('median and sd are of the groups, and sd needs two', () => {
  const runs = [9, 1, 2, 4].map((x, seed) => tally({ seed: `${seed}` }, { x }))
  const texts = [
    'median(x)',
    'median(x[seed!=0])',
    'sd(x[seed=0|1]) / sqrt(2)',
    'sd(x[seed=0])',
    'median(x / 0 * 0)',
  ]
  expect(texts.map((text) => numberOf(text, runs))).toEqual([3, 2, 4, null, Number.NaN])
})

test('a metric is of episodes in one phase and of runs in another', () => {
  const runs = [
    tally({ phase: 'train' }, { loss: 5 }),
    tally(
      { phase: 'test' },
      {},
      {
        episodes: [
          [{}, { loss: 1 }],
          [{}, { loss: 3 }],
        ],
      },
    ),
  ]
  expect(
    ['loss[phase=test]', 'max(loss[phase=test])', 'sum(loss)'].map((text) => numberOf(text, runs)),
  ).toEqual([2, 3, 9])
  // Within a phase, a run that lacks its own value stays missing.
  expect(numberOf('loss[phase=test]', [...runs, tally({ phase: 'test' }, { loss: 7 })])).toBe(null)
})

test("an exhausted run's stand-in is dropped whatever other runs' episodes hold", () => {
  const runs = [
    tally(
      { seed: '1' },
      {},
      {
        episodes: [
          [{ k: 'p' }, { e: 1 }],
          [{}, { e: 2 }],
        ],
      },
    ),
    tally({ seed: '2' }, {}, { status: 'exhausted', episodes: [[{ k: 'p' }, { e: 3 }]] }),
  ]
  expect(['sum(e by k)', 'e[seed:=1][k=p]'].map((text) => numberOf(text, runs))).toEqual([4, 1])
})

test.each([
  ['all(x[arm=a] > x[arm=b] by seed)', 'x[arm=b] selects no row at seed=2'],
  ['lower(x[arm=b]) > 0', 'lower(x[arm=b]) needs two groups, and has one'],
  ['x / 0 * 0 > 1', 'x / 0 * 0 > 1 compares NaN'],
  ['x[arm:=b] > 0', 'x[arm:=b] lacks a counterpart'],
  ['x[seed=9] > 0', 'it selects no row'],
])('%s is inconclusive because %s', (text, cause) => {
  const runs = ['a1', 'b1', 'a2'].map(([arm, seed]) => tally({ arm, seed }, { x: arm === 'a' ? 2 : 1 }))
  expect(judge([text], runs)[0].cause).toBe(cause)
})
