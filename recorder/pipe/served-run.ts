import { AntelogError } from '../../events/errors.ts'
import type { Cost } from '../../events/fields.ts'
import { blob } from '../../events/marks.ts'
import { type EventName, suggest } from '../../events/names.ts'
import type { DataOf, Failure } from '../../events/types.ts'
import { preview } from '../../events/validate.ts'
import type { DecisionOptions, EpisodeLabels, Recording, StudyRun } from '../api.ts'
import { ExploratoryRun } from '../exploratory.ts'
import { errorOf, failureOf } from '../failure.ts'
import type { RunLog } from '../run-log.ts'
import { type Return, Returns } from './returns.ts'
import { ServedAsks } from './served-asks.ts'
import { PROTOCOL, type Request } from './wire.ts'

/** A request's fields as the calls take them. The run's log checks each before it records anything. */
export interface Fields extends DecisionOptions, Return {
  readonly name: string
  readonly values: Readonly<Record<string, unknown>>
  readonly step?: number
  readonly value: unknown
  readonly cost: Cost
  readonly parents?: readonly EventName[]
  readonly lineage?: string
  readonly candidate: EventName
  readonly to: EventName
  readonly unit: string
  readonly labels: EpisodeLabels
  readonly cap?: Cost
  readonly args?: unknown
  readonly action?: unknown
  readonly state?: unknown
  readonly reserve?: Cost
  readonly world?: number
  readonly of?: number
  readonly consequence?: unknown
  readonly executed?: unknown
  readonly privileged?: boolean
  readonly error?: Failure
  readonly stopped?: boolean
}

/** What differs between a run of the user's own and a planned one. */
export interface Service {
  /** Added to the reply to `start`. */
  readonly briefing: object
  finish(fields: Pick<Fields, 'error' | 'stopped'>): unknown
}

/** An episode whose body is the client's, from `episode.start` until `episode.finish`. */
interface OpenEpisode {
  readonly body: PromiseWithResolvers<void>
  readonly result: Promise<unknown>
  readonly returns: Returns
}

/** A run as a client of the pipe sees it. Each call is that of the library, so its rules are the same. */
export class ServedRun {
  private readonly asks: ServedAsks
  private readonly returns = new Returns()
  private returnCount = 0
  private episode: OpenEpisode | undefined
  private readonly calls: Readonly<Record<string, (fields: Fields) => unknown>> = {
    metric: ({ values, step }) => this.run.metric(values, { step }),
    charge: ({ cost }) => this.run.charge(cost),
    output: ({ name, value }) => this.run.output(name, value),
    candidate: ({ value, parents, lineage }) => this.run.candidate(value, { parents, lineage }),
    promote: ({ candidate, evidence, reason }) => this.run.promote(candidate, { evidence, reason }),
    reject: ({ candidate, evidence, reason }) => this.run.reject(candidate, { evidence, reason }),
    rollback: ({ to, reason }) => this.run.rollback(to, { reason }),
    remaining: ({ unit }) => this.run.remaining(unit),
    act: (fields) => this.asks.ask('act', fields),
    probe: (fields) => this.asks.ask('probe', fields),
    receipt: (fields) => this.asks.answer(fields),
    world: ({ name, args }) => {
      const { rev } = this.log.journal
      this.log.record('world.opened', { name, args })
      return rev
    },
    step: (fields) => this.asks.commit('commit', fields),
    observe: (fields) => this.asks.commit('probe', fields),
    return: (fields) => this.recordReturn(fields),
    'episode.start': (fields) => this.startEpisode(fields),
    'episode.finish': (fields) => this.finishEpisode(fields),
    judge: ({ candidate, evidence }) => this.planned('judge').judge(candidate, evidence as EventName[]),
    input: ({ name }) => this.planned('input').input(name),
    inputs: ({ name }) => this.planned('inputs').inputs(name),
    file: ({ name }) => blob(this.planned('file').file(name)),
    flush: () => {
      const { rev } = this.log.journal
      return this.log.journal.sealed().then(() => rev)
    },
    finish: (fields) => this.service.finish(fields),
  }

  constructor(
    private readonly run: Recording,
    readonly log: RunLog,
    private readonly service: Service,
  ) {
    this.asks = new ServedAsks(run, log)
  }

  static exploratory(run: ExploratoryRun, ledger: string): ServedRun {
    const log = ExploratoryRun.logOf(run)
    // It waits for no open call, as `Run.finish` would: a client that is being interrupted will never answer one.
    const finish: Service['finish'] = ({ error, stopped }) => {
      const data: DataOf<'run.finished'> = error
        ? { status: 'failed', error: failureOf(errorOf(error)), stopped: stopped || undefined }
        : { status: 'completed' }
      log.record('run.finished', data)
      return run.flush()
    }
    return new ServedRun(run, log, { briefing: { ledger }, finish })
  }

  briefing(): object {
    const { stream, next } = this.log.journal
    return { protocol: PROTOCOL, run: stream, comparing: next !== undefined, ...this.service.briefing }
  }

  perform(request: Request): unknown {
    checkScalars(request as Request & Fields)
    if (Object.hasOwn(this.calls, request.call)) return this.calls[request.call]!(request as Request & Fields)
    const hint = suggest(request.call, Object.keys(this.calls))
    throw new AntelogError('bad-input', `there is no call ${JSON.stringify(request.call)}.${hint}`)
  }

  /** The client has gone. */
  abandon(): void {
    this.asks.abandon()
  }

  private planned(call: string): StudyRun {
    if (this.log.state.planned) return this.run as StudyRun
    throw new AntelogError('refused', `${call} needs a frozen plan, and this run is exploratory`)
  }

  private recordReturn(fields: Fields): EventName {
    const returns = this.episode?.returns ?? this.returns
    const name = returns.add(fields, (values) => this.run.metric(values, { step: this.returnCount }))
    this.returnCount++
    return name
  }

  private startEpisode({ labels, cap }: Fields): Promise<unknown> | undefined {
    let body: OpenEpisode['body'] | undefined
    const begin = (): Promise<void> => {
      body = Promise.withResolvers()
      return body.promise
    }
    const result = this.run.episode(labels, begin, { cap })
    // An episode that was refused never called its body, and `result` is the refusal.
    if (!body) return result
    this.episode = { body, result, returns: new Returns() }
    return undefined
  }

  /** The result is the episode's status. An error that it does not absorb is the client's to raise again. */
  private async finishEpisode({ error }: Fields): Promise<unknown> {
    const { episode, log } = this
    if (!episode) throw new AntelogError('rule-broken', 'no episode is open')
    this.episode = undefined
    const isExhaustion = error?.name === 'Exhausted'
    const thrown = isExhaustion ? new AntelogError('exhausted', error.message) : error && errorOf(error)
    if (thrown) episode.body.reject(thrown)
    else episode.body.resolve()
    return episode.result.catch((failure) => {
      if (failure !== thrown || log.journal.halt) throw failure
      return { status: isExhaustion ? 'exhausted' : 'failed', raise: true }
    })
  }
}

/** These are looked up or quoted before the run's log sees them. */
function checkScalars({ name, unit, world, of, candidate, error }: Fields): void {
  const scalars = {
    name,
    unit,
    world,
    of,
    candidate,
    'error.name': error?.name,
    'error.message': error?.message,
  }
  for (const field in scalars) {
    const value: unknown = scalars[field as keyof typeof scalars]
    if (typeof value === 'object' && value !== null)
      throw new AntelogError('bad-value', `${field}: expected text or a number, got ${preview(value)}`, {
        field,
      })
  }
}
