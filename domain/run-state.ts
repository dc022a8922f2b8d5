import type { Cost } from '../events/fields.ts'
import type { Plan } from '../events/plan.ts'
import type { RunEventType, RunFact } from '../events/types.ts'
import { type Allowance, reserveOf, settlementOf } from './budget.ts'
import type { Labels } from './expression/rows.ts'
import { type Citable, type Gates, gatesOf, noteMetric } from './gate.ts'
import { emptyLineages, evolveLineages, type Lineages } from './incumbent.ts'
import { phaseOf, type RunLabels } from './schedule.ts'
import { emptyTally, type RunTally, type Tally, tallyCost, tallyMetrics } from './tally.ts'

/** A commit or probe that has no receipt yet. */
export interface OpenIntent {
  readonly reserve: Cost
  readonly episode: Tally | undefined
}

/** All that the rules need to know of a run. It changes in place, since it is on the hot path. */
export interface RunState {
  readonly planned:
    | { readonly plan: Plan; readonly gates: Gates; readonly mayBePrivileged: boolean }
    | undefined
  /** Metrics and episodes are tallied only where something will read them. */
  readonly keepsValues: boolean
  readonly tally: RunTally
  readonly budget: Allowance
  episode: Allowance | undefined
  episodeCount: number
  readonly open: Map<number, OpenIntent>
  readonly worlds: Set<number>
  readonly outputs: Map<string, number>
  readonly lineages: Lineages
  readonly citable: Citable
  /** Set once a planned input is found missing: the run can only fail. */
  lacksInput: boolean
}

export function initialRun(
  stream: string,
  planned?: { plan: Plan; labels: RunLabels },
  keepsValues = !!planned,
): RunState {
  const tally = { ...emptyTally((planned?.labels ?? {}) as Labels), stream, episodes: [] }
  return {
    planned: planned && {
      plan: planned.plan,
      gates: gatesOf(planned.plan),
      mayBePrivileged: planned.plan.privileged.includes(planned.labels.arm),
    },
    keepsValues,
    tally,
    budget: { of: 'run', limit: planned ? phaseOf(planned.plan, planned.labels).budget : {}, tally },
    episode: undefined,
    episodeCount: 0,
    open: new Map(),
    worlds: new Set(),
    outputs: new Map(),
    lineages: emptyLineages(stream),
    citable: { stream, rows: new Map(), worldSide: new Set() },
    lacksInput: false,
  }
}

/** False where neither the rules nor the tally read the event's data, so that a reader need not parse it. */
export function readsData(state: RunState, type: RunEventType): boolean {
  return type !== 'metric' || state.keepsValues
}

/** Takes in an event that `checkRunEvent` has passed. */
export function evolveRun(state: RunState, fact: RunFact, rev: number): void {
  const episode = state.episode?.tally
  switch (fact.type) {
    case 'commit':
    case 'probe': {
      const reserve = reserveOf(fact.type, fact.data.reserve)
      state.open.set(rev, { reserve, episode })
      charge(state, episode, reserve)
      break
    }
    case 'receipt': {
      const intent = state.open.get(fact.data.of)!
      state.open.delete(fact.data.of)
      if (fact.data.cost) charge(state, intent.episode, settlementOf(intent.reserve, fact.data.cost))
      if (fact.data.privileged) count(state, intent.episode, 'privileged')
      break
    }
    case 'metric':
      if (state.keepsValues) tallyMetrics(episode ?? state.tally, fact.data.values, rev)
      if (state.planned) noteMetric(state.citable, state.planned.gates, fact.data, rev)
      break
    case 'charge':
      charge(state, episode, fact.data.cost)
      break
    case 'output':
      state.outputs.set(fact.data.name, rev)
      break
    case 'world.opened':
      state.worlds.add(rev)
      break
    case 'episode.started': {
      const own = Object.fromEntries(
        Object.entries(fact.data.labels).map(([label, value]) => [label, `${value}`]),
      )
      const tally = emptyTally({ ...state.tally.labels, episode: `${state.episodeCount++}`, ...own })
      state.episode = { of: 'episode', limit: { ...fact.data.cap }, tally }
      if (state.keepsValues) state.tally.episodes.push(tally)
      break
    }
    case 'episode.finished':
      episode!.status = fact.data.status
      state.episode = undefined
      break
    case 'candidate':
    case 'promotion':
    case 'rejection':
    case 'rollback':
      evolveLineages(state.lineages, fact, rev)
      if (fact.type !== 'candidate') count(state, episode, `${fact.type}s`)
      break
    case 'run.finished':
      state.tally.status = fact.data.status
      break
  }
}

function charge(state: RunState, episode: Tally | undefined, cost: Cost): void {
  tallyCost(state.tally, cost)
  if (episode) tallyCost(episode, cost)
}

function count(state: RunState, episode: Tally | undefined, name: keyof Tally['counts']): void {
  state.tally.counts[name]++
  if (episode) episode.counts[name]++
}
