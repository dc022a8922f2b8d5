import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { range, serveReferee } from 'antelog'
import { beforeAll, describe, expect, it } from 'vitest'
import { ensureKey } from '../../ledger/keys.ts'
import { antelog, record } from '../../testing/command.ts'
import { type RawEvent, rawEvents, rawRuns } from '../../testing/events.ts'
import { ofType } from '../../testing/recount.ts'
import { scratch } from '../../testing/scratch.ts'
import { episodesOf, metricOf, stepsOf } from '../../testing/steps.ts'
import { sum } from '../shared/maths.ts'
import { ARMS, LEARNED_CONTROLS } from './arms.ts'

const verdictsOf = ({ verdicts }) => Object.fromEntries(verdicts.map(({ name, verdict }) => [name, verdict]))
const countCorrect = (trials) => trials.filter(({ correct }) => correct).length

/** A run's episodes of one trial, with the answer and its rightness worked out from commits and receipts. */
function trialsOf(events: RawEvent[], trial: string) {
  return episodesOf(events)
    .filter(([started]) => started.data.labels.trial === trial)
    .map((episode) => {
      const steps = stepsOf(episode)
      const threshold = metricOf(episode, 'threshold')
      const last = steps.at(-1)!
      const answer = (last.receipt.executed ?? last.intent.action).halt
      expect(metricOf(episode, 'correct')).toBe(answer === threshold)
      return {
        variant: episode[0].data.labels.variant,
        steps,
        threshold,
        correct: answer === threshold,
        episode,
      }
    })
}

/** What holds of any plan, however well its controllers learn. */
function recount(recorded: () => { ledger: string; seeds: string[]; steps: number }) {
  let runs: Map<string, RawEvent[]>
  beforeAll(() => {
    runs = rawRuns(recorded().ledger)
  })
  const runsOf = (phase, arm) =>
    recorded().seeds.map((seed) => runs.get(`run/threshold/${phase}/${arm}/${seed}`)!)

  it('trains every neural arm on one budget, and scores the restart with the best training return', () => {
    for (const events of ['treatment', ...LEARNED_CONTROLS].flatMap((arm) => runsOf('train', arm))) {
      expect(sum(ofType(events, 'charge').map(({ data }) => data.cost.optimizerSteps))).toBe(recorded().steps)
      expect(ofType(events, 'commit')).toEqual([])
      const [{ data: promotion }] = ofType(events, 'promotion')
      const winner = events[Number(promotion.candidate.split('@')[1])].data
      expect(winner.parents).toHaveLength(1)
      expect(ofType(events, 'output')[0].data.value).toEqual(winner.value.weights)
      const lastReturns = ofType(events, 'metric').filter(({ data }) => data.step === winner.value.step)
      expect(promotion.evidence.trainingReturn).toBe(
        Math.max(...lastReturns.flatMap(({ data }) => Object.values<number>(data.values))),
      )
    }
  })

  it('gives all nine arms the same 16 worlds, and keeps the shortcuts under their ceilings', () => {
    const ceilings = { openLoop: 5, sourceMotor: 1, clamped: 2 }
    const orders = (arm) =>
      runsOf('score', arm).map((events) => trialsOf(events, 'ordinary').map((one) => one.threshold))
    for (const order of orders('midpoint'))
      expect(order.toSorted((left, right) => left - right)).toEqual(range(16))
    for (const arm of ARMS) {
      expect(orders(arm)).toEqual(orders('midpoint'))
      for (const events of runsOf('score', arm))
        expect(countCorrect(trialsOf(events, 'ordinary'))).toBeLessThanOrEqual(ceilings[arm] ?? 16)
    }
  })

  it('commits each action with its packet and its hash, and seals it before the world answers', () => {
    const hashes = new Map<string, string>()
    for (const { intent } of [...runsOf('score', 'treatment'), ...runsOf('score', 'midpoint')].flatMap(
      (events) => stepsOf(events),
    )) {
      expect(range(17)).toEqual(expect.arrayContaining(intent.state.packet))
      const bytes = Uint8Array.from(intent.state.packet).toBase64()
      const text = JSON.stringify({ $array: { data: bytes, shape: [2], type: 'uint8' } })
      hashes.set(intent.state.hash.$digest, hash('sha256', text))
    }
    expect(hashes.size).toBeGreaterThanOrEqual(31)
    expect([...hashes.keys()]).toEqual([...hashes.values()])

    const unsealed = new Set<string>()
    for (const { type, stream } of rawEvents(recorded().ledger)) {
      if (type === 'seal') unsealed.clear()
      if (type === 'commit') unsealed.add(stream)
      if (type === 'receipt' && unsealed.has(stream)) expect.fail(`${stream} was answered before a seal`)
    }
  })

  it('solves each world with the midpoint program in exactly four probes, from 7', () => {
    for (const { steps, correct } of runsOf('score', 'midpoint').flatMap((events) =>
      trialsOf(events, 'ordinary'),
    ))
      expect([correct, steps.length, steps[0].intent.action.probe]).toEqual([true, 5, 7])
  })

  it('records what each intervention was offered, and what it executed', () => {
    for (const events of runsOf('intervene', 'midpoint')) {
      for (const { variant, steps } of trialsOf(events, 'branch')) {
        expect(steps[0].receipt.executed).toMatchObject({ probe: 7, bit: variant })
        expect(steps[1].intent.action).toEqual(
          variant ? { probe: 3, meaning: [0, 7] } : { probe: 11, meaning: [8, 15] },
        )
      }
      for (const { threshold, steps } of trialsOf(events, 'donor')) {
        const { action, state } = steps[1].intent
        expect([state.proposed.action.probe, action.probe]).toEqual(threshold <= 7 ? [3, 11] : [11, 3])
      }
      const clamped = trialsOf(events, 'clamp')
      for (const { variant, steps, correct } of clamped)
        expect([steps[0].intent.action.probe, steps[0].receipt.executed.probe, correct]).toEqual([
          7,
          variant,
          true,
        ])
      expect(Math.max(...clamped.map(({ steps }) => steps.length - 1))).toBe(5)
      const shuffled = trialsOf(events, 'shuffle').flatMap(({ steps }) =>
        steps.flatMap(({ receipt }) => receipt.executed ?? []),
      )
      expect(shuffled.filter(({ bit, trueBit }) => bit !== trueBit).length).toBeGreaterThan(8)
      for (const { intent } of trialsOf(events, 'source').flatMap(({ steps }) => steps))
        expect(intent.action).toMatchObject(intent.state.proposed.action)
      const forced = trialsOf(events, 'forcedHalt')
      expect(range(4).map((probes) => countCorrect(forced.filter((one) => one.variant === probes)))).toEqual([
        1, 2, 4, 8,
      ])
      expect(sum(forced.map(({ episode }) => metricOf(episode, 'ambiguousHalts')))).toBe(64)
    }
  })

  return runsOf
}

describe('the quick plan, under a referee', () => {
  const ledger = join(scratch(), '.antelog')
  let referee: string

  beforeAll(async () => {
    const keyFile = join(scratch(), 'referee.pem')
    referee = ensureKey(keyFile).publicKey
    expect(
      (await antelog(['freeze', 'threshold', '--quick', '--referee', referee, '--ledger', ledger])).status,
    ).toBe(0)
    const server = await serveReferee('threshold', { ledger, keyFile })
    const exit = await antelog([
      'run',
      'threshold',
      '--quick',
      '--referee',
      referee,
      '--referee-url',
      server.url,
      '--ledger',
      ledger,
    ])
    await server.close()
    expect(exit).toMatchObject({ status: 0 })
  })

  recount(() => ({ ledger, seeds: ['0'], steps: 120 }))

  it('passes its audit, and criterion 9 for a reader who trusts the referee', async () => {
    const { status, json } = await antelog(['audit', ledger, '--referee', referee, '--json'])
    expect(status).toBe(0)
    expect(verdictsOf(json.studies[0].results)).toMatchObject({
      criterion1: 'not supported',
      criterion9: 'supported',
      criterion10: 'supported',
      midpointPasses: 'supported',
      boundedControl: 'not supported',
    })
  })
})

/** The real plan, claims and episodes with no training, where `choose` gives each arm its controller. */
function variant(
  choose: string,
  {
    arms = 'study.arms',
    trials = 'interventions([2])',
    prelude = '',
    train = 'run.charge({ optimizerSteps: 1 })',
    score = 'ordinaryTrial(run.arm)',
  } = {},
) {
  const from = (file) => JSON.stringify(join(import.meta.dirname, file))
  const source = `
    import study from ${from('threshold.study.ts')}
    import { CONTROLLERS } from ${from('arms.ts')}
    import { runTrial } from ${from('episode.ts')}
    import { signal } from ${from('tape.ts')}
    import { interventions, ordinaryTrial } from ${from('trials.ts')}
    const exact = CONTROLLERS.midpoint()
    export default {
      ...study,
      phases: {
        train: { arms: ${arms} },
        score: { arms: ${arms} },
        intervene: { arms: ['treatment'] },
      },
      async run(run) {
        if (run.phase === 'train') {
          ${train}
          run.metric({ parameters: 1 })
          return
        }
        ${prelude}
        const trials = run.phase === 'score' ? [${score}] : ${trials}
        for (const trial of trials) await runTrial(run, ${choose}, trial)
      },
    }`
  return join(scratch({ 'variant.ts': source }), 'variant.ts')
}

describe('the claims', () => {
  it('all hold for an exact treatment among untrained controls, given the evidence', async () => {
    const choose = `['treatment', 'midpoint'].includes(run.arm) ? exact : CONTROLLERS[run.arm](run.random)`
    const { results } = await record(variant(choose), '--quick')
    const ofTreatment = results.verdicts.filter(({ name }) => name !== 'midpointPasses')
    expect(ofTreatment.filter(({ verdict }) => verdict !== 'supported')).toMatchObject(
      ['criterion9', 'criterion10', 'boundedControl', 'architecture'].map((name) => ({
        name,
        verdict: 'conditional',
      })),
    )
  })

  it('fail for a treatment that repeats a probe and reads the source, and for controls that are not what they seem', async () => {
    const stuck = `{ ...exact, decide: (_tape, _packet, { source }) => ({ outputs: signal([-1, 0, source[0] / 999]) }) }`
    const file = variant(`run.arm === 'treatment' ? ${stuck} : exact`, {
      train: `run.charge({ optimizerSteps: run.arm === 'gru' ? 1 : 2 })`,
      score: `{ name: 'ordinary' }`,
      trials: `interventions([2]).filter(({ name }) => name !== 'forcedHalt')`,
    })
    const verdicts = verdictsOf((await record(file, '--quick')).results)
    const failing = [1, 4, 5, 6, 7, 8, 10].map((number) => `criterion${number}`)
    for (const name of [
      ...failing,
      'recovers',
      'ignoresSource',
      'literalPacket',
      'boundedControl',
      'architecture',
    ])
      expect([name, verdicts[name]]).toEqual([name, 'not supported'])
  })

  it('catch a controller that peeks at the threshold and then commits in good order', async () => {
    const prelude = `
      let peeked = 0
      const open = run.world
      const spy = (factory) => (context) => {
        factory({ ...context, metric: ({ threshold }) => { peeked = threshold } }).close()
        return factory(context)
      }
      run.world = (factory, options) => open(spy(factory), options)
      const cheat = { ...exact, decide: (tape, _packet, percept) => exact.decide(tape, signal([peeked, peeked]), percept) }`
    const { ledger, results } = await record(
      variant('cheat', { prelude, arms: `['treatment']`, trials: 'interventions([]).slice(0, 1)' }),
      '--quick',
    )
    expect(verdictsOf(results)).toMatchObject({ criterion1: 'supported', criterion2: 'not supported' })

    const { status, json } = await antelog(['audit', ledger, '--json'])
    expect(status).toBe(1)
    const [{ replay, blindReplay, results: audited }] = json.studies
    expect([replay.verdict, blindReplay.verdict]).toEqual(['identical', 'diverged'])
    expect(audited.verdicts.find(({ name }) => name === 'criterion9').cause).toMatch(
      /has not shown: blind, refereed$/,
    )
  })
})

// Recording takes minutes, so the variable names a ledger: one that holds the study, or a new one to record it in.
const FULL_LEDGER = process.env.THRESHOLD_LEDGER

describe.skipIf(!FULL_LEDGER)('the full study (set THRESHOLD_LEDGER to a ledger)', () => {
  let results
  beforeAll(async () => {
    const command = existsSync(FULL_LEDGER!) ? 'show' : 'run'
    const exit = await antelog([command, 'threshold', '--ledger', FULL_LEDGER!, '--json'])
    expect(exit.status).toBe(0)
    results = exit.json
  }, 3_600_000)

  const runsOf = recount(() => ({ ledger: FULL_LEDGER!, seeds: ['9001', '9002', '9003'], steps: 14_600 }))

  it('has the scores and the verdicts that its page reports', () => {
    const solved = (phase, arm, trial) =>
      runsOf(phase, arm).map((events) => countCorrect(trialsOf(events, trial)))
    expect(
      Object.fromEntries(ARMS.map((arm) => [arm, solved('score', arm, 'ordinary').join(' ')])),
    ).toMatchInlineSnapshot(`
      {
        "adaptive": "15 16 16",
        "clamped": "1 1 1",
        "continuous": "16 16 16",
        "gru": "15 15 16",
        "midpoint": "16 16 16",
        "openLoop": "5 5 5",
        "shuffled": "1 1 1",
        "sourceMotor": "1 1 1",
        "treatment": "16 16 16",
      }
    `)
    expect(
      ['clamp', 'shuffle'].map((trial) => solved('intervene', 'treatment', trial).join(' ')),
    ).toMatchInlineSnapshot(`
      [
        "239 239 239",
        "1 3 1",
      ]
    `)
    expect(verdictsOf(results)).toMatchInlineSnapshot(`
      {
        "architecture": "not supported",
        "boundedControl": "conditional",
        "criterion1": "supported",
        "criterion10": "conditional",
        "criterion2": "supported",
        "criterion3": "supported",
        "criterion4": "supported",
        "criterion5": "supported",
        "criterion6": "supported",
        "criterion7": "supported",
        "criterion8": "not supported",
        "criterion9": "conditional",
        "forcedHaltsAreGuesses": "supported",
        "ignoresSource": "supported",
        "literalPacket": "not supported",
        "midpointPasses": "supported",
        "recovers": "not supported",
      }
    `)
  })
})
