import { beforeAll, describe, expect, test } from 'vitest'
import { verify } from '../index.ts'
import { type Forged, forge, unsealed } from '../testing/forge.ts'
import { recordTrial } from '../testing/studies.ts'

const TRAIN = 'run/trial/train/a/1'
const TEST = 'run/trial/test/a/2'
const WORST = 'run/trial/test/a/3'
let honest: string

beforeAll(async () => {
  const plan = `seeds: { train: [1], test: [2, 3] }, heldOut: ['test'], budget: { actions: 2 },
    phases: { train: {}, test: { inputs: { model: { phase: 'train' } } } },
    gates: { main: 'gain > 0' }, claims: { good: 'min(score[phase=test]) > 0' }`
  const body = `
    const world = run.world(({ seed, metric }) => ({ step() { metric({ gain: 9, score: seed === 3n ? -1 : 1 }); return 1 } }))
    await world.act('first')
    await world.act('second')
    const root = run.candidate('root')
    run.judge(run.candidate('worse', { parents: [root] }), [run.metric({ gain: -1 })])
    run.judge(run.candidate('better', { parents: [root] }), [run.metric({ gain: 1 })])
    run.rollback(root)
    run.output('model', 1)`
  honest = (await recordTrial(body, plan)).ledger
})

/** Changes the honest ledger's events, then hashes and signs them all again. */
async function faultAfter(
  change: (events: Forged[], find: (stream: string, type: string, nth?: number) => any) => unknown,
  mend = true,
) {
  const events = unsealed(honest)
  change(events, (stream, type, nth = 0) =>
    events.filter((event) => event.stream === stream && event.type === type).at(nth),
  )
  return (await verify({ ledger: forge(events, { blobsFrom: honest, mend }) })).fault
}

const before = (events, mark, ...added) =>
  events.splice(events.indexOf(mark), 0, ...added.map((event) => ({ stream: mark.stream, ...event })))
const remove = (events: Forged[], isGone) =>
  events.splice(0, events.length, ...events.filter((event) => !isGone(event)))
const STUDY = 'study/trial'

test('the honest ledger still passes once it is forged again', async () => {
  expect(await faultAfter(() => {})).toBeUndefined()
  expect(await faultAfter(() => {}, false)).toBeUndefined()
})

test('a plan with a field of some later version is neither passed nor called damaged', async () => {
  await expect(
    faultAfter((_, find) => Object.assign(find(STUDY, 'study.frozen').data.plan, { stopEarly: true })),
  ).rejects.toMatchObject({ code: 'unknown-format', message: expect.stringContaining('plan.stopEarly') })
})

test('a plan with a field of the wrong form is damage', async () => {
  const fault = await faultAfter((_, find) =>
    Object.assign(find(STUDY, 'study.frozen').data.plan, { quick: 1 }),
  )
  expect(fault?.message).toContain('has a wrong plan.quick')
})

const BREACHES: Record<number, [string, Parameters<typeof faultAfter>[0], boolean?][]> = {
  2: [
    ['not an open commit', (_, find) => Object.assign(find(TEST, 'receipt').data, { of: 9 })],
    ['not an open commit', (events, find) => before(events, find(TEST, 'output'), find(TEST, 'receipt'))],
    ['nothing may follow', (events) => events.push({ stream: TEST, type: 'metric', data: { values: {} } })],
    [
      'nothing may follow',
      (events) =>
        events.push(
          ...[
            ['run.started', {}],
            ['run.finished', { status: 'completed' }],
            ['metric', { values: {} }],
          ].map(([type, data]: any) => ({ stream: 'run/own', type, data })),
        ),
    ],
    ['one run.started', (events, find) => before(events, find(TEST, 'output'), find(TEST, 'run.started'))],
    ['one run.started', (events) => events.push({ stream: 'run/own', type: 'metric', data: { values: {} } })],
    ['no world was opened', (_, find) => Object.assign(find(TEST, 'commit').data, { world: 0 })],
    ['no world was opened', (_, find) => Object.assign(find(TEST, 'metric').data, { world: 0 })],
    [
      'no world was opened',
      (events, find) =>
        before(events, find(TEST, 'output'), {
          type: 'world.saved',
          data: { world: 0, state: find(STUDY, 'study.frozen').data.code },
        }),
    ],
    [
      'nothing may follow',
      (events, find) => before(events, find(TEST, 'output'), find(TEST, 'run.finished')),
    ],
    [
      'no episode is open',
      (events, find) =>
        before(events, find(TEST, 'output'), { type: 'episode.finished', data: { status: 'completed' } }),
    ],
    [
      'already open',
      (events, find) =>
        before(
          events,
          find(TEST, 'output'),
          ...Array(2).fill({ type: 'episode.started', data: { labels: {} } }),
        ),
    ],
  ],
  3: [
    [
      'not a run of the frozen plan',
      (events) =>
        events.push(
          ...events
            .filter(({ stream }) => stream === TEST)
            .map((event) => ({ ...event, stream: `${TEST}-copy` })),
        ),
    ],
    [
      'does not follow from that freeze',
      (_, find) => Object.assign(find(TRAIN, 'run.started'), { study: undefined }),
    ],
    [
      'does not follow from an earlier study.frozen',
      (events, find) => events.unshift({ ...find(TRAIN, 'run.started'), prev: 'a'.repeat(64) }),
    ],
    [
      'labels are not those',
      (_, find) => Object.assign(find(WORST, 'run.started').data.labels, { seed: '2' }),
    ],
    [
      "with 0 left of the run's budget",
      (events, find) => before(events, find(TEST, 'output'), find(TEST, 'commit')),
    ],
    [
      "with 0 left of the run's budget",
      (events, find) =>
        before(events, find(TEST, 'output'), { type: 'charge', data: { cost: { actions: 1 } } }),
    ],
    [
      'more than its limit',
      (_, find) => Object.assign(find(TEST, 'receipt', 1).data, { cost: { actions: 2 } }),
    ],
    [
      "episode's cap",
      (events, find) =>
        before(
          events,
          find(TEST, 'output'),
          { type: 'episode.started', data: { labels: {}, cap: { x: 0 } } },
          { type: 'charge', data: { cost: { x: 1 } } },
        ),
    ],
    [
      'the run has spent 1 more than its limit',
      (events, find) => {
        Object.assign(find(TEST, 'receipt', 1).data, { cost: { actions: 2 } })
        before(events, find(TEST, 'output'), { type: 'charge', data: { cost: { x: 1 } } })
        Object.assign(find(TEST, 'run.finished').data, { status: 'exhausted' })
      },
    ],
    ...[[], [{ type: 'charge', data: { cost: { y: 1 } } }]].map((more): any => [
      'the episode has spent 1 more than its limit',
      (events, find) => {
        const status = more.length > 0 ? 'exhausted' : 'completed'
        Object.assign(find(TEST, 'receipt').data, { cost: { x: 1 }, of: find(TEST, 'receipt').data.of + 1 })
        before(events, find(TEST, 'commit'), { type: 'episode.started', data: { labels: {}, cap: { x: 0 } } })
        before(events, find(TEST, 'commit', 1), ...more, { type: 'episode.finished', data: { status } })
      },
    ]),
    [
      'lacks a planned input must fail',
      (events, find) => {
        find(TEST, 'run.started').data.inputs.pop()
        remove(
          events,
          (event) =>
            event === find(TRAIN, 'output') || (event.stream === TEST && !event.type.startsWith('run.')),
        )
      },
    ],
    [
      'which is not a finished planned run',
      (_, find) => {
        const { plan, code } = find(STUDY, 'study.frozen').data
        plan.from = { stream: 'run/other/a/1', events: code }
      },
    ],
    ['as privileged', (_, find) => Object.assign(find(TEST, 'receipt').data, { privileged: true })],
    [
      'asks for a seal',
      (_, find) => Object.assign(find(STUDY, 'study.frozen').data.plan.phases[0], { sealed: true }),
    ],
    [
      'kept for what the ledger counts',
      (_, find) => Object.assign(find(TEST, 'metric').data.values, { 'spent.actions': 0 }),
    ],
    [
      'may not replace it',
      (events, find) =>
        before(events, find(TEST, 'output'), { type: 'episode.started', data: { labels: { arm: 'b' } } }),
    ],
    ['leaves out an input', (_, find) => find(TEST, 'run.started').data.inputs.pop()],
    [
      'which supplies it, has finished',
      (events, find) => remove(events, (event) => event === find(TRAIN, 'run.finished')),
    ],
    [
      'lacks a planned input must fail',
      (events, find) => [
        find(TEST, 'run.started').data.inputs.pop(),
        remove(events, (event) => event === find(TRAIN, 'output')),
        Object.assign(find(TEST, 'run.finished').data, { status: 'failed' }),
      ],
    ],
    [
      'its plan is named other',
      (_, find) => Object.assign(find(STUDY, 'study.frozen').data.plan, { name: 'other' }),
    ],
    [
      'began before this freeze',
      (events) => events.splice(0, events.length, { stream: TEST, type: 'run.started', data: {} }, events[0]),
    ],
    ['one study.frozen', (events, find) => events.push(find(STUDY, 'study.frozen'))],
  ],
  4: [
    [
      'is not an earlier candidate',
      (_, find) =>
        Object.assign(find(TEST, 'candidate', 1).data, { parents: [find(TEST, 'promotion').data.candidate] }),
    ],
    [
      'is not an earlier candidate',
      (_, find) =>
        Object.assign(find(TRAIN, 'candidate', 1).data, {
          parents: [find(WORST, 'promotion').data.candidate],
        }),
    ],
    [
      'not an earlier candidate of this run',
      (_, find) => Object.assign(find(TEST, 'promotion').data, { candidate: `${TEST}@2` }),
    ],
    [
      'the promotion does not follow',
      (_, find) => Object.assign(find(TEST, 'rejection'), { type: 'promotion' }),
    ],
    [
      'the rejection does not follow',
      (_, find) => Object.assign(find(TEST, 'promotion'), { type: 'rejection' }),
    ],
    [
      'the promotion does not follow',
      (_, find) => Object.assign(find(TEST, 'metric', -1).data.values, { gain: { $num: 'NaN' } }),
    ],
    [
      'the promotion does not follow',
      (_, find) => Object.assign(find(TEST, 'promotion').data, { evidence: [] }),
    ],
    [
      'a list of event names',
      (_, find) => Object.assign(find(TEST, 'promotion').data, { evidence: { gain: 1 } }),
    ],
    ['is not an earlier event', (_, find) => find(TEST, 'promotion').data.evidence.push('no name')],
    ['is not an earlier event', (_, find) => find(TEST, 'promotion').data.evidence.push(`${TEST}@99`)],
    [
      'never been an incumbent',
      (_, find) => Object.assign(find(TEST, 'rollback').data, { to: find(TEST, 'rejection').data.candidate }),
    ],
    [
      'is the incumbent',
      (events, find) =>
        before(events, find(TEST, 'rollback'), {
          type: 'rejection',
          data: { ...find(TEST, 'promotion').data, evidence: [] },
        }),
    ],
  ],
  5: [
    [
      'is a world-side metric',
      (_, find) => Object.assign(find(TRAIN, 'promotion').data, { evidence: [`${TRAIN}@3`] }),
    ],
    [
      'is from another run',
      (_, find) =>
        Object.assign(find(WORST, 'promotion').data, { evidence: find(TEST, 'promotion').data.evidence }),
    ],
    [
      'not an output that the frozen plan gives it',
      (_, find) =>
        find(TRAIN, 'run.started').data.inputs.push({ stream: TEST, name: 'model', hash: 'a'.repeat(64) }),
    ],
    [
      'not an output that the frozen plan gives it',
      (_, find) => Object.assign(find(TEST, 'run.started').data.inputs[0], { name: 'score' }),
    ],
    [
      'not an output that the frozen plan gives it',
      (_, find) => Object.assign(find(TRAIN, 'output').data, { value: 2 }),
      false,
    ],
    [
      'cannot supply a phase that is not held out',
      (_, find) => Object.assign(find(STUDY, 'study.frozen').data.plan, { heldOut: ['train'] }),
    ],
    ['namespaces must be disjoint', (_, find) => find(STUDY, 'study.frozen').data.plan.seeds.train.push('2')],
    [
      'only a frozen plan',
      (events, find) => events.push({ ...find(TEST, 'run.started'), stream: 'run/own', study: undefined }),
    ],
  ],
  6: [
    [
      'case 11: is missing or unfinished',
      (events, find) => [
        delete find(STUDY, 'study.concluded').data.runs[WORST],
        remove(events, ({ stream }) => stream === WORST),
      ],
    ],
    ['leaves out the planned run', (_, find) => delete find(STUDY, 'study.concluded').data.runs[WORST]],
    [
      'case 21: which is not a planned run',
      (_, find) =>
        Object.assign(find(STUDY, 'study.concluded').data.runs, { [`${TEST}-copy`]: 'a'.repeat(64) }),
    ],
    ['but the run ends with', (_, find) => Object.assign(find(WORST, 'output').data, { value: 2 }), false],
    [
      'its outcome is',
      (_, find) => Object.assign(find(STUDY, 'study.concluded').data, { outcome: 'a'.repeat(64) }),
      false,
    ],
    [
      'case 21: is supported, but by the events it is not supported',
      (_, find) => Object.assign(find(STUDY, 'study.concluded').data.verdicts, { good: 'supported' }),
    ],
    [
      'by the events it is inconclusive',
      (_, find) => Object.assign(find(WORST, 'run.finished').data, { status: 'failed' }),
    ],
    ['concluded already', (events, find) => events.push(find(STUDY, 'study.concluded'))],
  ],
}

describe.each(Object.entries(BREACHES))('rule %s, with valid hashes and signatures', (rule, breaches) => {
  test.each(breaches.map(([cause, change, mend]) => ({ cause, change, mend })))(
    '$cause',
    async ({ cause, change, mend }) => {
      expect(await faultAfter(change, mend)).toMatchObject({
        code: 'rule-broken',
        message: expect.stringContaining(cause.replace(/^case \d+: /, '')),
        place: { rule: Number(rule), position: expect.any(Number) },
      })
    },
  )
})
