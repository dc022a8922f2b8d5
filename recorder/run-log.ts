import * as E from 'fp-ts/lib/Either.js'
import type { IsCandidate } from '../domain/incumbent.ts'
import type { Ruling } from '../domain/ruling.ts'
import { AFTER_FINISH, checkRunEvent } from '../domain/run-rules.ts'
import { evolveRun, type RunState } from '../domain/run-state.ts'
import { ByteWriter } from '../events/byte-writer.ts'
import { decodeValue, type ValueSources } from '../events/decode.ts'
import { type Attachments, writeValue } from '../events/encode.ts'
import { AntelogError } from '../events/errors.ts'
import { dataTextOf, typeOfLine } from '../events/line.ts'
import { type EventName, formatEventName } from '../events/names.ts'
import { type DataOf, lookUpType, type RunEventType, type RunFact } from '../events/types.ts'
import { validate } from '../events/validate.ts'
import type { Encoded, Journal } from './journal.ts'

/** What a run can ask of the rest of its ledger. */
export interface Surroundings extends ValueSources {
  readonly isCandidate: IsCandidate
}

const scratch = new ByteWriter()

/** The one way in which an event enters a run: encoded, checked by the domain's rules, journaled, applied. */
export class RunLog {
  /** Whether a call has been refused for the run's budget, or for the open episode's cap. */
  readonly exhausted = { run: false, episode: false }
  /** Commits, and probes other than free looks. */
  actions = 0
  /** Called after each event while recorded lines remain, and once when they have run out. */
  onAdvance: () => void = () => {}
  private attachments: Attachments = new Map()

  constructor(
    readonly state: RunState,
    readonly journal: Journal,
    private readonly surroundings: Surroundings,
  ) {}

  /**
   * Returns the data as recorded. In a planned run, and for any answer, that is a decoded copy, so that
   * agent, world and rules all see just what a replay will.
   */
  record<Type extends RunEventType>(type: Type, given: DataOf<Type>): DataOf<Type> {
    const { journal } = this
    if (journal.halt) throw journal.halt
    if (this.attachments.size > 0) this.attachments = new Map()
    const { attachments } = this
    const start = scratch.end
    try {
      writeValue(scratch, given, attachments)
      const { buffer, end } = scratch
      const isCopied = this.state.planned || type === 'receipt'
      const text = isCopied || journal.next !== undefined ? buffer.toString('utf8', start, end) : undefined
      const data = isCopied ? (decodeValue(text!, { attachments }) as DataOf<Type>) : given
      this.enter(type, data, {
        bytes: new Uint8Array(buffer.buffer, buffer.byteOffset + start, end - start),
        text,
        attachments,
      })
      return data
    } finally {
      scratch.truncate(start)
    }
  }

  private enter(type: RunEventType, data: unknown, encoded: Encoded): void {
    const { journal, state } = this
    const checked = validate(lookUpType(type)!.codec, data)
    if (E.isLeft(checked)) {
      throw new AntelogError('bad-value', `${checked.left.field}: ${checked.left.cause}`, {
        field: checked.left.field,
      })
    }
    const fact = { type, data } as RunFact
    const { rev, next } = journal
    this.enforce(type, checkRunEvent(state, fact, rev, this.surroundings.isCandidate))
    journal.append(type, encoded)
    evolveRun(state, fact, rev)
    if (fact.type === 'commit' || (fact.type === 'probe' && fact.data.reserve?.probes !== 0)) this.actions++
    if (next !== undefined) this.onAdvance()
    // Stopping here and not at the next call keeps a replay out of the hang that stopped the recording.
    if (journal.halt) throw journal.halt
  }

  /** The same, returning the event's name. */
  recordNamed<Type extends RunEventType>(type: Type, data: DataOf<Type>): EventName {
    const { stream, rev } = this.journal
    this.record(type, data)
    return formatEventName(stream, rev)
  }

  /** The next recorded event, if it is of this type. */
  peek<Type extends RunEventType>(type: Type): DataOf<Type> | undefined {
    const { next, halt } = this.journal
    if (next === undefined || halt || typeOfLine(next) !== type) return undefined
    return decodeValue(dataTextOf(next), this.surroundings) as DataOf<Type>
  }

  /** Takes the event that `peek` gave as it stands, with nothing to compare it with. */
  adopt<Type extends RunEventType>(type: Type, data: DataOf<Type>): void {
    evolveRun(this.state, { type, data } as RunFact, this.journal.rev)
    this.journal.pass()
  }

  enforce(type: RunEventType, ruling: Ruling): void {
    if (E.isRight(ruling)) return
    const { cause, rule, exhausts } = ruling.left
    if (exhausts) this.exhausted[exhausts] = true
    const code = exhausts ? 'exhausted' : ruling === AFTER_FINISH ? 'closed' : 'rule-broken'
    throw new AntelogError(code, `this ${type} is refused: ${cause}`, { rule })
  }
}
