import * as E from 'fp-ts/lib/Either.js'
import { applyGate, reasonOf } from '../domain/gate.ts'
import { lineageOf } from '../domain/incumbent.ts'
import { AntelogError } from '../events/errors.ts'
import { type EventName, suggest } from '../events/names.ts'
import type { Random } from '../seeds/random.ts'
import type { StudyRun } from './api.ts'
import type { Exchange } from './exchange.ts'
import { BaseRun } from './recording.ts'
import type { RunLog } from './run-log.ts'
import type { AnyFactory } from './simulation.ts'
import type { Worlds } from './worlds.ts'

/** What the agent may know of its run. */
export interface Briefing
  extends Pick<StudyRun, 'arm' | 'phase' | 'params' | 'random' | 'seedCount' | 'file'> {
  /** For each input of the phase, a function that gives its values. */
  readonly inputs: ReadonlyMap<string, () => unknown[]>
}

/** The `run` that a study's code is given. */
export class PlannedRunHandle extends BaseRun implements StudyRun {
  readonly arm: string
  readonly phase: string
  readonly params: StudyRun['params']
  readonly random: Random
  readonly seedCount: number
  readonly file: StudyRun['file']
  readonly world: StudyRun['world']
  readonly #log: RunLog
  readonly #inputs: Briefing['inputs']

  constructor(log: RunLog, exchange: Exchange, worlds: Worlds, briefing: Briefing) {
    super(log, exchange, (labels) => worlds.enter(labels))
    this.arm = briefing.arm
    this.phase = briefing.phase
    this.params = briefing.params
    this.random = briefing.random
    this.seedCount = briefing.seedCount
    this.file = briefing.file
    this.world = ((factory: AnyFactory, options) => worlds.create(factory, options)) as StudyRun['world']
    this.#log = log
    this.#inputs = briefing.inputs
  }

  judge(
    candidate: EventName,
    cited: EventName | readonly EventName[],
  ): { promoted: boolean; reason: string } {
    const evidence = typeof cited === 'string' ? [cited] : cited
    const { state, journal } = this.#log
    const lineage = lineageOf(state.lineages, candidate)
    if (lineage === undefined)
      throw new AntelogError('bad-input', `${candidate} is not a candidate of this run`)
    const gate = state.planned!.gates.byLineage.get(lineage)
    if (!gate)
      throw new AntelogError('bad-input', `the plan has no gate for the lineage ${JSON.stringify(lineage)}`)
    const judgement = applyGate(gate, state.citable, evidence, journal.rev)
    if (E.isLeft(judgement))
      throw new AntelogError('rule-broken', `${candidate} cannot be judged: ${judgement.left.cause}`)
    const [promoted, reason] = [judgement.right.passes, reasonOf(judgement.right)]
    this.#log.record(promoted ? 'promotion' : 'rejection', { candidate, evidence, reason })
    return { promoted, reason }
  }

  input<Value>(name: string): Value {
    const values = this.inputs<Value>(name)
    if (values.length === 1) return values[0]!
    throw new AntelogError(
      'bad-input',
      `${values.length} runs supply ${name}, and not one: use run.inputs, or change the input's match`,
    )
  }

  inputs<Value>(name: string): Value[] {
    const read = this.#inputs.get(name)
    if (read) return read() as Value[]
    throw new AntelogError(
      'bad-input',
      `this phase has no input ${JSON.stringify(name)}.${suggest(name, [...this.#inputs.keys()])}`,
    )
  }
}
