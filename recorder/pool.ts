import { Worker } from 'node:worker_threads'
import { textOf } from '../events/bytes.ts'
import { encodeValue } from '../events/encode.ts'
import { AntelogError, messageOf, reportError, reviveError } from '../events/errors.ts'
import { builtFile } from '../ledger/built.ts'
import type { Draft } from '../ledger/draft.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import { readSecretSeeds, type Study } from '../projections/study.ts'
import type { Performed } from './perform.ts'
import type { Question } from './referee/protocol.ts'
import { type Mode, SIGNAL, type Task, type WorkerMessage, type WorkerSetup } from './tasks.ts'

/** `stopped` is why a run's thread ended, or had to be ended, before the run did. */
export type Result = { readonly elapsedMs: number } & (
  | { readonly performed: Performed }
  | { readonly stopped: string }
)

export interface PoolListener {
  onResult(task: Task, result: Result): void
  /** `acknowledge` is called once the drafts are durable, in the order in which they came. */
  onDrafts?(drafts: Draft[], acknowledge: () => void): void
  /** A run's question to the plan's referee. Where it rejects, the job ends. */
  onQuestion?(question: Question): Promise<unknown>
  onFatal(error: AntelogError): void
}

interface Lane {
  readonly worker: Worker
  /** The first is running. One more waits, so that the worker never idles while this thread syncs. */
  readonly tasks: Task[]
  readonly signals: Int32Array
  isReady: boolean
  heartbeat: number
  silentSeconds: number
  startedMs: number
}

const TASKS_PER_LANE = 2

/** Threads that run one study's frozen code. A run that hangs or kills its thread takes no other with it. */
export class RunPool {
  private readonly lanes = new Set<Lane>()
  private readonly setup: Omit<WorkerSetup, 'signals'>
  private readonly watchdog: NodeJS.Timeout

  constructor(
    reader: LedgerReader,
    study: Study,
    mode: Mode,
    private readonly size: number,
    private readonly listener: PoolListener,
  ) {
    const code = textOf(study.code.bytes())
    this.setup = {
      location: reader.store.location,
      code,
      plan: encodeValue(study.plan),
      mode,
      secretSeeds: readSecretSeeds(reader, study),
    }
    // Counting ticks and not the clock, so that a machine which was asleep fails no run.
    this.watchdog = setInterval(() => this.stopSilent(study.plan.timeoutSeconds), 1000)
  }

  /** How many more tasks it takes now. The last few are not queued behind a long run while another worker may come free. */
  room(tasksLeft: number): number {
    const held = [...this.lanes].reduce((count, { tasks }) => count + tasks.length, 0)
    return this.size * (tasksLeft > 2 * this.size ? TASKS_PER_LANE : 1) - held
  }

  submit(task: Task): void {
    const [freest] = [...this.lanes].sort((a, b) => a.tasks.length - b.tasks.length)
    const lane =
      freest && (freest.tasks.length === 0 || this.lanes.size >= this.size) ? freest : this.addLane()
    if (lane.tasks.push(task) === 1) lane.startedMs = performance.now()
    lane.worker.postMessage(task)
  }

  /** Stops the lane that holds a run, which then ends with the result `stopped`. */
  abandon(stream: string, cause: string): void {
    const lane = [...this.lanes].find(({ tasks }) => tasks[0]?.run.stream === stream)
    if (lane) this.stop(lane, cause)
  }

  get isEmpty(): boolean {
    return this.lanes.size === 0
  }

  /** Ends each lane with no result for its run: at once, or where that calls outside, once it has its answers. */
  windDown(): void {
    for (const lane of [...this.lanes]) {
      Atomics.store(lane.signals, SIGNAL.stopping, 1)
      if (!Atomics.load(lane.signals, SIGNAL.calling)) this.stop(lane, 'it was told to stop')
    }
  }

  async close(): Promise<void> {
    clearInterval(this.watchdog)
    const lanes = [...this.lanes]
    this.lanes.clear()
    await Promise.all(lanes.map(({ worker }) => worker.terminate()))
  }

  private addLane(): Lane {
    const signals = new Int32Array(new SharedArrayBuffer(4 * Object.keys(SIGNAL).length))
    const workerData: WorkerSetup = { ...this.setup, signals }
    const worker = new Worker(builtFile('run-worker.js'), {
      workerData,
      execArgv: [],
      stdout: true,
    })
    // Standard output carries the command's results, so what a study prints goes to standard error.
    worker.stdout.on('data', (text) => this.setup.mode === 'record' && process.stderr.write(text))
    const lane: Lane = {
      worker,
      tasks: [],
      signals,
      isReady: false,
      heartbeat: 0,
      silentSeconds: 0,
      startedMs: 0,
    }
    worker.on('message', (message: WorkerMessage) => this.lanes.has(lane) && this.receive(lane, message))
    worker.on('error', (error) => this.stop(lane, messageOf(error)))
    worker.on('exit', (status) => this.stop(lane, `it called process.exit(${status})`))
    this.lanes.add(lane)
    return lane
  }

  private receive(lane: Lane, message: WorkerMessage): void {
    lane.silentSeconds = 0
    if (message.kind === 'ready') lane.isReady = true
    else if (message.kind === 'fatal') {
      this.lanes.delete(lane)
      this.listener.onFatal(reviveError(message.error))
    } else if (message.kind === 'question') {
      this.listener.onQuestion?.(message.question).then(
        (reply) => message.replyTo.postMessage(reply),
        (error) => this.listener.onFatal(reviveError(reportError(error, 'store-failed'))),
      )
    } else if (message.kind === 'drafts') {
      this.listener.onDrafts?.(message.drafts, () => {
        Atomics.add(lane.signals, SIGNAL.acknowledged, 1)
        Atomics.notify(lane.signals, SIGNAL.acknowledged)
      })
    } else {
      lane.startedMs = performance.now()
      this.listener.onResult(lane.tasks.shift()!, message)
    }
  }

  private stopSilent(timeoutSeconds: number): void {
    for (const lane of [...this.lanes]) {
      const heartbeat = Atomics.load(lane.signals, SIGNAL.heartbeat)
      const isSilent = lane.isReady && lane.tasks.length > 0 && heartbeat === lane.heartbeat
      lane.heartbeat = heartbeat
      lane.silentSeconds = isSilent ? lane.silentSeconds + 1 : 0
      if (lane.silentSeconds > timeoutSeconds)
        this.stop(lane, `it recorded nothing for ${timeoutSeconds} s (the plan's timeoutSeconds)`)
    }
  }

  private stop(lane: Lane, cause: string): void {
    if (!this.lanes.delete(lane)) return
    void lane.worker.terminate()
    if (Atomics.load(lane.signals, SIGNAL.stopping)) return
    if (!lane.isReady)
      return this.listener.onFatal(
        new AntelogError('bad-input', `a worker could not load the study: ${cause}`),
      )
    const [running, ...waiting] = lane.tasks
    for (const task of waiting) this.submit(task)
    if (running)
      this.listener.onResult(running, { stopped: cause, elapsedMs: performance.now() - lane.startedMs })
  }
}
