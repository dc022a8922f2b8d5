import canonicalize from 'canonicalize'
import { expect, test } from 'vitest'
import { hashLine } from '../../events/hash.ts'
import { HostedRun } from './hosted-run.ts'
import { pack } from './protocol.ts'

const [STREAM, FREEZE] = ['run/trial/a/1', 'f'.repeat(64)]
const SCORE = { values: { score: 0 }, world: 1 }
const OPENING = [
  ['run.started', {}],
  ['world.opened', { name: 'hidden' }],
]
const COMMIT = ['commit', { action: 1, world: 1 }, 'answer']
const RECEIPT = ['receipt', { consequence: 'no', of: 2 }]
const CLOSING = [...RECEIPT, 'close']
const FINISH = ['run.finished', { status: 'completed' }]

/** Shows a referee these events one by one, each with what is then wanted. */
async function show(...events) {
  const run = new HostedRun(STREAM, FREEZE, () => ({
    answer: async (_type, _intent, of) => pack({ consequence: 'no', of }),
    close: async () => ({ metrics: [pack(SCORE)] }),
  }))
  let prev = FREEZE
  for (const [rev, [type, data, want = 'nothing']] of [...OPENING, ...events].entries()) {
    const line = canonicalize({ data, prev, rev, stream: STREAM, type })
    await run.take({ stream: STREAM, from: rev, lines: [line], blobs: [], want, world: 1 })
    prev = hashLine(line)
  }
  return run
}

test('a run that records all that its world gave may finish', async () => {
  expect((await show(COMMIT, CLOSING, ['metric', SCORE], FINISH)).isFinished).toBe(true)
})

test.each([
  [
    'another answer',
    [COMMIT, ['receipt', { consequence: 'yes', of: 2 }]],
    'not the answer that the world gave',
  ],
  ['an answer that was never asked for', [COMMIT.slice(0, 2), RECEIPT], 'not the answer that the world gave'],
  [
    'an answer left out',
    [COMMIT, ['charge', { cost: {} }, 'close'], ['metric', SCORE], FINISH],
    'leaves out',
  ],
  ['another score', [COMMIT, CLOSING, ['metric', { ...SCORE, values: { score: 1 } }]], 'not the metric'],
  ['a score left out', [COMMIT, CLOSING, FINISH], 'leaves out'],
  ['a world never closed', [COMMIT, RECEIPT, FINISH], 'leaves out'],
  [
    "a commit after the world's secrets were told",
    [COMMIT, CLOSING, COMMIT],
    'not a commit to an open world',
  ],
  ['an event after the end', [['run.finished', { status: 'failed' }], COMMIT], 'has finished'],
])('%s is refused', async (_name, events, cause) => {
  await expect(show(...events)).rejects.toThrow(cause)
})
