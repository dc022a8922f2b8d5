import { setImmediate as nextTurn } from 'node:timers/promises'
import { initialRun } from '../domain/run-state.ts'
import { type PlannedRun, phaseOf } from '../domain/schedule.ts'
import { lacksInput } from '../domain/start.ts'
import type { RunTally } from '../domain/tally.ts'
import { AntelogError } from '../events/errors.ts'
import type { Hash } from '../events/hash.ts'
import type { Plan } from '../events/plan.ts'
import type { DataOf, Status } from '../events/types.ts'
import type { Divergence } from './divergence.ts'
import { Exchange } from './exchange.ts'
import { isExhaustion } from './failure.ts'
import type { FrozenCode } from './frozen-code.ts'
import { FrozenCommand, Stopped } from './frozen-command.ts'
import type { Journal } from './journal.ts'
import { PlannedRunHandle } from './planned.ts'
import { RunLog } from './run-log.ts'
import { copyParams, settingOf } from './setting.ts'
import type { Supplies } from './supplies.ts'
import { Worlds, type WorldsOptions } from './worlds.ts'

export interface Performance {
  readonly code: FrozenCode | FrozenCommand
  readonly plan: Plan
  readonly run: PlannedRun
  /** It begins with the run's `run.started`. */
  readonly journal: Journal
  readonly supplies: Supplies
  readonly blind: boolean
  readonly referee?: WorldsOptions['referee']
  /** Rejects once the run waits for something that can never come. */
  readonly stalled: Promise<never>
  readonly betweenCalls: () => void
}

/** How a planned run went, when recorded or replayed. Plain data. */
export interface Performed {
  readonly tally: RunTally
  readonly outputs: ReadonlyMap<string, number>
  readonly hash: Hash
  readonly events: number
  /** Commits and paid probes. */
  readonly actions: number
  readonly tolerated: number
  readonly playedBack: number
  /** Set where a replay's record ended before the run did. */
  readonly isCutShort: boolean
  readonly divergence: Divergence | undefined
  readonly error: string | undefined
  /** Of the interpreter and its packages, where the study's code is a command. */
  readonly versions?: Readonly<Record<string, string>> | undefined
}

/** Runs a study's code for one planned run, against its journal. */
export async function performRun(performance: Performance): Promise<Performed> {
  const { code, plan, run, journal, supplies, blind, stalled } = performance
  const log = new RunLog(initialRun(run.stream, { plan, labels: run.labels }), journal, supplies)
  const exchange = new Exchange(log, blind, performance.betweenCalls)
  const started = log.peek('run.started')!
  log.adopt('run.started', started)
  let failure: { readonly thrown: unknown } | undefined
  try {
    if (journal.halt) throw journal.halt
    if (lacksInput(run, started)) throw missingInput(run, started)
    await Promise.race([runStudy(performance, log, exchange), stalled])
  } catch (thrown) {
    failure = { thrown }
  }
  const status: Status = failure ? 'failed' : log.exhausted.run ? 'exhausted' : 'completed'
  try {
    log.record('run.finished', { status, stopped: failure?.thrown instanceof Stopped || undefined })
  } catch (thrown) {
    if (thrown !== journal.halt) throw thrown
  }
  // A world's own failure cannot happen again with no world, and a failed run supports no claim.
  const divergence = blind && journal.recordedEnd()?.status === 'failed' ? undefined : journal.divergence
  if (journal.halt && failure?.thrown === journal.halt) failure = undefined
  return {
    tally: log.state.tally,
    outputs: log.state.outputs,
    hash: journal.hash,
    events: journal.rev,
    actions: log.actions,
    tolerated: journal.tolerated,
    playedBack: exchange.playedBack,
    isCutShort: journal.halt !== undefined && !divergence,
    divergence,
    error: failure && code.describe(failure.thrown),
    versions: code instanceof FrozenCommand ? code.versions : undefined,
  }
}

async function runStudy(performance: Performance, log: RunLog, exchange: Exchange): Promise<void> {
  const { code, plan, run, supplies, blind, referee } = performance
  const study = code.instantiate()
  const { arm, phase } = run.labels
  const { sealed, inputs } = phaseOf(plan, run.labels)
  const setting = settingOf(performance, referee?.seeds)
  const { createRandom, file } = setting

  const worlds = new Worlds(log, exchange, {
    setting,
    sealed: sealed || referee !== undefined,
    referee,
    blind,
    named: study.worlds ?? {},
    findSaved: (name) => supplies.savedWorld(name),
    sources: supplies,
  })
  const handle = new PlannedRunHandle(log, exchange, worlds, {
    arm,
    phase,
    params: copyParams(plan, supplies),
    random: createRandom(run.seeds[0]!, 'agent'),
    seedCount: run.seeds.length,
    file,
    inputs: new Map(Object.keys(inputs).map((name) => [name, () => supplies.outputs(name)])),
  })
  if (code instanceof FrozenCommand) return code.run(handle, log, run, sealed)
  try {
    await study.run(handle)
    // What it began and did not await ends here, so that an error in that fails this run.
    await nextTurn()
  } catch (error) {
    if (!isExhaustion(error) || !log.exhausted.run) throw error
  } finally {
    await exchange.drained()
    await worlds.close()
  }
}

function missingInput(run: PlannedRun, { inputs = [] }: DataOf<'run.started'>): AntelogError {
  const { stream, name } = run.inputs.find(
    (input, at) => input.stream !== inputs[at]?.stream || input.name !== inputs[at]?.name,
  )!
  return new AntelogError(
    'incomplete',
    `it needs the output ${name} of ${stream}, which failed or did not record it`,
  )
}
