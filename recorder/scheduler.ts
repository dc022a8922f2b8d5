import { randomBytes } from 'node:crypto'
import { setImmediate as nextTurn } from 'node:timers/promises'
import type { PlannedRun } from '../domain/schedule.ts'
import { startOf } from '../domain/start.ts'
import { AntelogError } from '../events/errors.ts'
import { recordOf, Text } from '../events/fields.ts'
import { NO_HASH } from '../events/hash.ts'
import type { Status } from '../events/types.ts'
import { type Draft, Drafter, draftEvent } from '../ledger/draft.ts'
import type { LedgerWriter } from '../ledger/writer.ts'
import { type FinishedRuns, isFinished, type Study } from '../projections/study.ts'
import { describeDivergence } from './divergence.ts'
import { recordableText } from './failure.ts'
import { type Result, RunPool } from './pool.ts'
import type { RefereeClient } from './referee/client.ts'
import { mapSupplies } from './supplies.ts'
import type { Task } from './tasks.ts'
import { hostVersions } from './versions.ts'

/** How often a run that another process holds is looked at again. */
const POLL_MS = 200

/** Records some runs of a study on worker threads. This thread only seals and writes what they have hashed. */
export class Scheduler {
  private readonly todo: Set<PlannedRun>
  /** The runs that this process has claimed, each with its release. */
  private readonly held = new Map<string, () => void>()
  private readonly versions = new Set<string>()
  private readonly lost = new Set<string>()
  private readonly drafts: Draft[] = []
  private readonly acknowledgements: (() => void)[] = []
  private readonly results: [Task, Result][] = []
  private readonly host: Drafter
  private fatal: AntelogError | undefined
  private wake: () => void = () => {}

  constructor(
    private readonly writer: LedgerWriter,
    private readonly study: Study,
    private readonly finished: FinishedRuns,
    runs: readonly PlannedRun[],
    private readonly referee?: RefereeClient,
  ) {
    this.todo = new Set(runs)
    this.host = new Drafter(`host/${randomBytes(8).toString('hex')}`, 0, NO_HASH)
    this.host.record({ type: 'host', data: { study: study.id, versions: hostVersions() } })
  }

  /** Resolves once each of the runs is finished, here or by another process. */
  async run(workers: number, onFinished: () => void, signal?: AbortSignal): Promise<void> {
    const pool = new RunPool(this.writer, this.study, 'record', workers, {
      onDrafts: (drafts, acknowledge) => {
        this.drafts.push(...drafts)
        this.acknowledgements.push(acknowledge)
        this.wake()
      },
      onResult: (task, result) => {
        this.results.push([task, result])
        this.wake()
      },
      onQuestion: (question) => this.referee!.ask(question),
      onFatal: (error) => {
        this.fatal ??= error
        this.wake()
      },
    })
    try {
      for (let isStartDue = true; ;) {
        if (signal?.aborted) pool.windDown()
        else if (isStartDue) this.start(pool, onFinished)
        if (this.todo.size + this.held.size === 0 || (signal?.aborted && pool.isEmpty)) break
        const isQuiet = await this.nextEvent()
        if (this.fatal) throw this.fatal
        if (isQuiet && this.todo.size > 0) this.writer.refresh()
        this.write(pool)
        isStartDue = isQuiet || this.results.length > 0
        for (const [task, result] of this.results.splice(0)) this.settle(task, result, onFinished)
      }
      if (this.host.pendingBytes > 0) this.writer.send([this.host.take()])
      if (this.todo.size + this.held.size > 0)
        throw new AntelogError('incomplete', `${this.study.id} was stopped. Start it again to resume`)
    } finally {
      await pool.close()
      for (const release of this.held.values()) release()
    }
  }

  /** True where nothing came. It waits one more turn, so that what several workers sent shares a sync. */
  private async nextEvent(): Promise<boolean> {
    let timer: NodeJS.Timeout | undefined
    const isQuiet = await new Promise<boolean>((resolve) => {
      if (this.results.length > 0) resolve(false)
      this.wake = () => resolve(false)
      timer = setTimeout(resolve, POLL_MS, true)
    })
    clearTimeout(timer)
    await nextTurn()
    return isQuiet
  }

  /** A run's start is durable before its code runs, so that a seed cannot be tried without the log showing it. */
  private start(pool: RunPool, onFinished: () => void): void {
    const { writer, study, finished } = this
    const starting = this.claimReady(pool.room(this.todo.size), onFinished)
    if (starting.length === 0) return
    const fresh = new Map<string, Draft>()
    const notes = this.host.pendingBytes > 0 ? [this.host.take()] : []
    writer.commit((chain) => {
      fresh.clear()
      for (const run of starting.filter(({ stream }) => !chain.streams.has(stream))) {
        fresh.set(
          run.stream,
          draftEvent(
            chain,
            run.stream,
            { type: 'run.started', data: startOf(run, finished.get) },
            study.hash,
          ),
        )
      }
      return { drafts: [...notes, ...fresh.values()] }
    })
    for (const run of starting) {
      const { spans, study: owner } = writer.head(run.stream)
      if (owner !== study.id)
        throw new AntelogError('conflict', `${run.stream} is taken by a run that is not of ${study.id}`)
      const draft = fresh.get(run.stream)
      const recorded = draft ? Buffer.from(draft.bytes).toString().slice(0, -1) : structuredClone(spans)
      if (isFinished(writer, run.stream)) this.release(run, onFinished)
      else pool.submit({ run, recorded, supplies: mapSupplies(run, writer.chain, finished.get) })
    }
  }

  private claimReady(room: number, onFinished: () => void): PlannedRun[] {
    const claimed: PlannedRun[] = []
    for (const run of this.todo) {
      if (claimed.length >= room) break
      if (isFinished(this.writer, run.stream)) {
        this.todo.delete(run)
        onFinished()
        continue
      }
      const release =
        run.inputs.every(({ stream }) => isFinished(this.writer, stream)) &&
        this.writer.store.claim(run.stream)
      if (!release) continue
      this.todo.delete(run)
      this.held.set(run.stream, release)
      claimed.push(run)
    }
    return claimed
  }

  private write(pool: RunPool): void {
    // Where a store has no claims, another process may have taken up the same run. The first to write keeps it.
    this.writer.send(this.drafts, this.lost)
    for (const stream of this.lost) pool.abandon(stream, 'another process has taken it up')
    for (const acknowledge of this.acknowledgements.splice(0)) acknowledge()
  }

  private settle({ run }: Task, result: Result, onFinished: () => void): void {
    const { writer } = this
    const { stream } = run
    if (this.lost.delete(stream)) return this.release(run, onFinished)
    if ('performed' in result) {
      const { divergence, tally, outputs, hash } = result.performed
      if (divergence) {
        const advice = 'A resume needs the same bytes. Make the run deterministic, which starts a new version'
        throw new AntelogError(
          'diverged',
          `cannot resume ${stream}: ${describeDivergence(divergence)}\n${advice}`,
          { event: divergence.event },
        )
      }
      if (result.performed.versions) this.noteVersions(result.performed.versions)
      this.finished.set({ tally, outputs, hash, status: tally.status as Status })
    } else {
      const stop = { type: 'run.finished', data: { status: 'failed', stopped: true } } as const
      writer.commit((chain) => ({
        drafts: isFinished(writer, stream) ? [] : [draftEvent(chain, stream, stop)],
      }))
    }
    const error = 'performed' in result ? result.performed.error : result.stopped
    const noted = {
      run: stream,
      elapsedMs: Math.round(result.elapsedMs),
      error: error && recordableText(error),
    }
    this.host.record({ type: 'run.noted', data: noted })
    this.release(run, onFinished)
  }

  /** What a command's interpreter has loaded is known only once a run has told it. */
  private noteVersions(versions: Readonly<Record<string, string>>): void {
    const key = JSON.stringify(versions)
    if (!recordOf(Text).is(versions) || this.versions.has(key)) return
    this.versions.add(key)
    this.host.record({ type: 'host', data: { study: this.study.id, versions } })
  }

  private release(run: PlannedRun, onFinished: () => void): void {
    this.held.get(run.stream)!()
    this.held.delete(run.stream)
    if (isFinished(this.writer, run.stream)) onFinished()
    else this.todo.add(run)
  }
}
