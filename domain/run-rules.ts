import * as E from 'fp-ts/lib/Either.js'
import type { Cost } from '../events/fields.ts'
import type { DataOf, Fact, RunEventType, RunFact, Status } from '../events/types.ts'
import { type Allowance, checkCost, checkNotOverdrawn, reserveOf } from './budget.ts'
import { applyGate, reasonOf } from './gate.ts'
import { checkLineage, type IsCandidate, lineageOf } from './incumbent.ts'
import { broken, HOLDS, type Ruling } from './ruling.ts'
import type { RunState } from './run-state.ts'
import { RUN_LABELS } from './schedule.ts'
import { isReservedMetric } from './tally.ts'

export const AFTER_FINISH = broken('order', 'nothing may follow run.finished')
const LACKS_INPUT = broken('plan', 'a run that lacks a planned input must fail')

/** The rules that need no data: a run starts once, at rev 0, and nothing follows its end. */
export function checkRunOrder(state: RunState, type: RunEventType, rev: number): Ruling {
  if (state.tally.status !== 'unfinished') return AFTER_FINISH
  if ((type === 'run.started') !== (rev === 0)) return broken('order', 'a run has one run.started, at rev 0')
  if (state.lacksInput && type !== 'run.finished') return LACKS_INPUT
  return HOLDS
}

/** Whether `fact` may be the run's event number `rev`. */
export function checkRunEvent(state: RunState, fact: RunFact, rev: number, isCandidate: IsCandidate): Ruling {
  const inOrder = checkRunOrder(state, fact.type, rev)
  if (E.isLeft(inOrder)) return inOrder
  switch (fact.type) {
    case 'commit':
    case 'probe':
      return both(
        checkWorld(state, fact.data.world),
        checkSpending(state, reserveOf(fact.type, fact.data.reserve)),
      )
    case 'receipt':
      return checkReceipt(state, fact.data)
    case 'charge':
      return checkSpending(state, fact.data.cost)
    case 'metric':
      return state.planned ? checkMetric(state, fact.data) : HOLDS
    case 'world.saved':
      return checkWorld(state, fact.data.world)
    case 'episode.started':
      return checkEpisodeStart(state, fact.data)
    case 'episode.finished':
      return state.episode
        ? checkEnding(state.episode, fact.data.status)
        : broken('order', 'no episode is open')
    case 'candidate':
    case 'rollback':
      return checkLineage(state.lineages, fact, isCandidate)
    case 'promotion':
    case 'rejection':
      return both(checkLineage(state.lineages, fact, isCandidate), checkGate(state, fact, rev))
    case 'run.finished':
      if (state.lacksInput && fact.data.status !== 'failed') return LACKS_INPUT
      return checkEnding(state.budget, fact.data.status)
    default:
      return HOLDS
  }
}

/** Whether the run and its episode are still within their limits. */
export function checkSolvent({ budget, episode }: RunState): Ruling {
  return both(checkNotOverdrawn(budget), episode ? checkNotOverdrawn(episode) : HOLDS)
}

function checkSpending(state: RunState, cost: Cost): Ruling {
  const affordable = both(
    checkCost(state.budget, cost),
    state.episode ? checkCost(state.episode, cost) : HOLDS,
  )
  return both(checkSolvent(state), affordable)
}

function checkEnding(allowance: Allowance, status: Status): Ruling {
  return status === 'completed' ? checkNotOverdrawn(allowance) : HOLDS
}

function checkWorld(state: RunState, world: number | undefined): Ruling {
  return world === undefined || state.worlds.has(world)
    ? HOLDS
    : broken('order', `no world was opened at rev ${world}`)
}

function checkReceipt(state: RunState, { of, privileged }: DataOf<'receipt'>): Ruling {
  if (!state.open.has(of))
    return broken('order', `it answers rev ${of}, which is not an open commit or probe`)
  if (privileged && state.planned?.mayBePrivileged === false) {
    return broken('plan', `the plan does not declare the arm ${state.tally.labels.arm} as privileged`)
  }
  return HOLDS
}

function checkMetric(state: RunState, { values, world }: DataOf<'metric'>): Ruling {
  const reserved = Object.keys(values).find(isReservedMetric)
  if (reserved !== undefined)
    return broken('plan', `the name ${reserved} is kept for what the ledger counts itself`)
  return checkWorld(state, world)
}

function checkEpisodeStart(state: RunState, { labels }: DataOf<'episode.started'>): Ruling {
  if (state.episode) return broken('order', 'an episode is already open: await it first')
  const taken = state.planned && RUN_LABELS.find((label) => Object.hasOwn(labels, label))
  return taken ? broken('plan', `${taken} is a label of the run, and an episode may not replace it`) : HOLDS
}

function checkGate(state: RunState, { type, data }: Fact<'promotion' | 'rejection'>, rev: number): Ruling {
  const lineage = lineageOf(state.lineages, data.candidate)
  const gate = lineage === undefined ? undefined : state.planned?.gates.byLineage.get(lineage)
  if (!gate) return HOLDS
  const judgement = applyGate(gate, state.citable, data.evidence, rev)
  if (E.isLeft(judgement)) return judgement
  if (judgement.right.passes === (type === 'promotion')) return HOLDS
  return broken(
    'lineage',
    `the ${type} does not follow from its evidence, which ${reasonOf(judgement.right)}`,
  )
}

function both(first: Ruling, second: Ruling): Ruling {
  return E.isLeft(first) ? first : second
}
