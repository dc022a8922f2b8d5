import { expect, test } from 'vitest'
import { openLedger } from '../index.ts'
import { rawRuns } from '../testing/events.ts'
import { scratch } from '../testing/scratch.ts'
import { recordTrial } from '../testing/studies.ts'

test('a mistyped option is refused, nothing is recorded for it, and the run goes on', async () => {
  const path = scratch()
  const ledger: any = await openLedger(path)
  const run = await ledger.startRun('x')
  const id = run.candidate(0)
  for (const [call, message] of [
    [() => ledger.startRun('y', { label: {} }), 'startRun has no option "label". Did you mean "labels"?'],
    [() => run.metric({ loss: 1 }, 3), 'metric takes its options as { step }, and got 3'],
    [() => run.metric({ loss: 1 }, { epoch: 3 }), 'It has only these: step'],
    [() => run.candidate(1, { parent: [id] }), 'Did you mean "parents"?'],
    [() => run.candidate(1, [id]), 'candidate takes its options as { parents, lineage }'],
    [() => run.promote(id, { reasons: '' }), 'promote has no option'],
    [() => run.reject(id, 'worse'), 'reject takes its options as'],
    [() => run.rollback(id, { why: '' }), 'rollback has no option'],
    [() => run.act(1, () => 1, { costs: () => ({}) }), 'Did you mean "cost"?'],
    [() => run.probe(1, () => 1, { reserved: {} }), 'Did you mean "reserve"?'],
    [() => run.finish({ err: 1 }), 'finish has no option'],
    [() => run.episode({}, () => 1, { budget: {} }), 'episode has no option'],
  ] as const)
    await expect(async () => call()).rejects.toThrow(message)
  await run.finish()
  await ledger.close()
  expect([...rawRuns(path).values()].flat().map(({ type }) => type)).toEqual([
    'run.started',
    'candidate',
    'run.finished',
  ])
})

test.each([
  ['run.world(() => ({}), { seedindex: 0 })', 'Did you mean "seedIndex"?'],
  ['await run.world(() => ({ step() {} })).act(1, { cost: () => ({}) })', 'world.act has no option "cost"'],
  ['await run.world(() => ({ probe() {} })).probe(1, { reserved: {} })', 'Did you mean "reserve"?'],
  [
    'await run.world(({ annotate }) => ({ step: () => annotate({ costs: {} }) })).act(1)',
    'Did you mean "cost"?',
  ],
  ['run.world(({ metric }) => metric({}, 3))', 'metric takes its options as { step }'],
  ['run.random.chance(run.params.absent)', 'expected a probability, got undefined'],
])("a slip in a study's call fails its run: %s", async (body, message) => {
  expect((await recordTrial(body)).results.failures[0].error).toContain(message)
})
