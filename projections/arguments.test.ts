import { expect, test } from 'vitest'
import { ask, recorded } from '../testing/reading.ts'
import { signaturesOf } from './arguments.ts'
import { Reading } from './reading.ts'

test('every method of a reading has a signature', () => {
  expect(Object.getOwnPropertyNames(Reading.prototype).sort()).toEqual(
    ['constructor', 'close', 'size', ...Object.keys(signaturesOf(() => {}))].sort(),
  )
})

test('a reading refuses wrong arguments, and names the place', async () => {
  const projection = { name: 'p', initial: { n: 0 }, reduce() {} }
  await ask(await recorded((run) => run.metric({ x: 1 })), (reading: any) => {
    for (const [method, given, message] of [
      ['events', ['r'], "events(query): query takes its options as { streams, types, from }, and got 'r'"],
      ['events', [{ types: 'metric' }], 'query.types: expected a list of text'],
      ['follow', [{ signal: new AbortController() }], 'expected an AbortSignal'],
      ['metrics', ['r', 'x'], 'takes its options as { values,'],
      ['metrics', ['r', ['x']], 'takes its options as { values,'],
      ['metrics', ['r', { wher: 'a=b' }], 'has no option "wher". Did you mean "where"?'],
      ['metrics', [{ values: ['x'] }], 'metrics(runs, query): runs: expected text'],
      ['metrics', ['r', { contrast: { label: 'arm' } }], 'query.contrast.first: expected text, got nothing'],
      ['series', ['r', 'x', { from: '3' }], 'query.from: expected a number'],
      ['budgets', ['r', null], 'and got null'],
      ['lineage', ['r@1', 'r@2'], "expected no more arguments, got 'r@2'"],
      ['results', [], 'study: expected text, got nothing'],
      ['diffLedger', ['.antelog'], 'expected a reading'],
      ['project', [{ ...projection, type: ['metric'] }], 'Did you mean "types"?'],
      [
        'project',
        [{ ...projection, initial: 0 }],
        'initial: expected a plain object, an array, a Map or a Set',
      ],
      ['project', [{ ...projection, reduce: ({ n }) => ({ n: n + 1 }) }], 'must change the state in place'],
    ] as const)
      expect(() => reading[method](...given)).toThrow(message)
    expect(reading.project({ ...projection, reduce: (state) => (state.n = [1]) })).toEqual({ n: [1] })
  })
})
