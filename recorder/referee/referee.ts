import { outcomeOf } from '../../domain/conclusion.ts'
import type { PlannedRun } from '../../domain/schedule.ts'
import { textOf } from '../../events/bytes.ts'
import { AntelogError } from '../../events/errors.ts'
import { type Hash, hashLine, sha256 } from '../../events/hash.ts'
import type { DataOf } from '../../events/types.ts'
import { attestationText, commitmentOf, commitmentText, revelationText } from '../../ledger/attestation.ts'
import type { SigningKey } from '../../ledger/keys.ts'
import type { LedgerReader } from '../../ledger/reader.ts'
import { checkReceipt } from '../../ledger/receipts/check.ts'
import type { Study } from '../../projections/study.ts'
import { FrozenCode } from '../frozen-code.ts'
import { settingOf } from '../setting.ts'
import type { AnyFactory } from '../simulation.ts'
import { Supplies } from '../supplies.ts'
import { HeldWorld } from './held-world.ts'
import { HostedRun, type OpenWorld, type Reply } from './hosted-run.ts'
import { Addressed, expectMessage, Proved, Step } from './protocol.ts'
import type { RefereeRecords } from './records.ts'

/** Runs beyond these are read again from the records when they are next needed. */
const KEPT_RUNS = 1024

/** Hosts the worlds of one frozen study of one ledger. It runs the study's code: check that it is trusted. */
export class Referee {
  readonly commitment: Hash
  private readonly origin: string
  private readonly code: FrozenCode
  private readonly supplies: Supplies
  private readonly planned: ReadonlyMap<string, PlannedRun>
  private readonly runs = new Map<string, HostedRun>()
  private readonly lastHashes = new Map<string, Hash>()
  private queue: Promise<unknown> = Promise.resolve()

  constructor(
    reader: LedgerReader,
    private readonly study: Study,
    private readonly key: SigningKey,
    private readonly records: RefereeRecords,
  ) {
    this.origin = reader.chain.origin
    this.commitment = commitmentOf(records.secret.salt, records.secret.seeds)
    this.code = new FrozenCode(textOf(study.code.bytes()))
    this.planned = new Map(study.runs.map((run) => [run.stream, run]))
    this.supplies = new Supplies(() => reader.store, { spans: new Map(), outputs: [] }, rethrow)
  }

  /** Requests are taken one at a time, so two for one rev can never both be answered. */
  handle(path: string, request: unknown): Promise<unknown> {
    const reply = this.queue.then(() => this.route(path, request))
    this.queue = reply.catch(() => {})
    return reply
  }

  private async route(path: string, request: unknown): Promise<unknown> {
    const { origin, study, commitment, key } = this
    const addressed = expectMessage(Addressed, request, 'the request')
    if (addressed.origin !== origin)
      throw refusal(`it serves the ledger ${origin} alone. Have it started for this one`)
    if (addressed.freeze !== study.hash)
      throw refusal(
        `it serves ${study.id} alone, and this is another study or version. Have it started for this one`,
      )
    if (path === '/commitment')
      return { commitment, sig: key.sign(commitmentText(origin, study.hash, commitment)) }
    if (path === '/run') return this.step(request)
    if (path === '/revelation') return this.reveal()
    throw new AntelogError('not-found', 'a referee answers at /commitment, /run and /revelation')
  }

  private async step(request: unknown): Promise<unknown> {
    const { stream, from, lines, blobs, want, world } = expectMessage(Step, request, 'the request')
    const step = { stream, from, lines, blobs, want, world }
    const { origin, events } = checkReceipt(expectMessage(Proved, request, 'the request').receipt)
    // Each line holds the hash of the one before, so a seal over the last vouches for them all.
    const last = hashLine(lines.at(-1) ?? '')
    if (origin !== this.origin || !events.some(({ hash }) => hash === last))
      throw refusal(
        "it answers only what is sealed, and the receipt file does not show this ledger's seal over the last line",
      )

    const run = await this.load(stream)
    const { reply, isNew } = await run.take(step)
    if (isNew) this.records.append(stream, { step, reply: hashOf(reply) })
    this.keep(stream, run)
    if (!('answer' in reply)) return reply
    return { ...reply, sig: this.key.sign(attestationText(origin, last, sha256(reply.answer.text))) }
  }

  /** Once every run has finished, no answer is left that the seeds could give away. */
  private async reveal(): Promise<DataOf<'referee.revealed'>> {
    const hashes: Hash[] = []
    for (const { stream } of this.study.runs) {
      if (!this.lastHashes.has(stream)) this.keep(stream, await this.load(stream))
      const hash = this.lastHashes.get(stream)
      if (!hash) throw refusal(`it reveals the seeds at the end, and has not been shown the end of ${stream}`)
      hashes.push(hash)
    }
    const outcome = outcomeOf(hashes)
    return {
      ...this.records.secret,
      outcome,
      sig: this.key.sign(revelationText(this.origin, this.commitment, outcome)),
    }
  }

  /** Takes the run out of memory, so that a step which fails leaves only what the records hold. */
  private async load(stream: string): Promise<HostedRun> {
    const kept = this.runs.get(stream)
    if (this.runs.delete(stream)) return kept!
    const planned = this.planned.get(stream)
    if (!planned) throw refusal(`${stream.slice(0, 300)} is not a run of ${this.study.id}`)
    const run = new HostedRun(stream, this.study.hash, this.worldsOf(planned))
    for (const { step, reply } of this.records.read(stream)) {
      if (hashOf((await run.take(step)).reply) !== reply)
        throw refusal(`a world of ${stream} does not repeat what it answered before. Make it deterministic`)
    }
    return run
  }

  private keep(stream: string, run: HostedRun): void {
    if (run.isFinished) return void this.lastHashes.set(stream, run.hashes.at(-1)!)
    this.runs.set(stream, run)
    if (this.runs.size > KEPT_RUNS) this.runs.delete(this.runs.keys().next().value!)
  }

  private worldsOf(run: PlannedRun): OpenWorld {
    const { code, study, supplies, records } = this
    const setting = settingOf({ code, plan: study.plan, run, supplies }, records.secret.seeds)
    let named: Readonly<Record<string, unknown>> | undefined
    return (opened, episode, rev) => {
      named ??= code.instantiate().worlds ?? {}
      if (!Object.hasOwn(named, opened.name ?? ''))
        throw refusal("it hosts only the worlds under the study's `worlds`")
      return new HeldWorld(named[opened.name!] as AnyFactory, setting, { opened, episode }, rev)
    }
  }
}

function hashOf(reply: Reply): Hash {
  return sha256(JSON.stringify(reply))
}

function refusal(cause: string): AntelogError {
  return new AntelogError('refused', cause)
}

function rethrow(error: unknown): never {
  throw error
}
