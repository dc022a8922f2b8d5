// The entry of a thread that runs a study's code, one planned run after another.

import { once } from 'node:events'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { MessageChannel, parentPort, workerData } from 'node:worker_threads'
import { decodeValue } from '../events/decode.ts'
import { AntelogError, reportError } from '../events/errors.ts'
import type { Plan } from '../events/plan.ts'
import type { Draft } from '../ledger/draft.ts'
import { readStreamLines, type StoredLine } from '../ledger/lines.ts'
import { Outbox } from '../ledger/outbox.ts'
import type { Store } from '../ledger/store.ts'
import { openStore } from '../ledger/stores/open.ts'
import { FrozenCode } from './frozen-code.ts'
import { FrozenCommand } from './frozen-command.ts'
import { Journal } from './journal.ts'
import { performRun } from './perform.ts'
import type { Question } from './referee/protocol.ts'
import { Supplies } from './supplies.ts'
import { SIGNAL, type Task, type WorkerMessage, type WorkerSetup } from './tasks.ts'

/** How far a worker may run ahead of the disk, in messages of up to about 1 MiB. */
const MOST_UNACKNOWLEDGED = 8

const { location, mode, signals, ...setup } = workerData as WorkerSetup
const port = parentPort!
const post = (message: WorkerMessage): void => port.postMessage(message)

let opened: Store | undefined
const store = (): Store => {
  opened ??= openStore(location)
  return opened
}

let sent = 0
function send(drafts: Draft[], durably: boolean): void {
  if (drafts.length > 0) {
    post({ kind: 'drafts', drafts: drafts.splice(0) })
    sent++
  }
  for (;;) {
    const acknowledged = Atomics.load(signals, SIGNAL.acknowledged)
    if (sent - acknowledged <= (durably ? 0 : MOST_UNACKNOWLEDGED)) return
    Atomics.wait(signals, SIGNAL.acknowledged, acknowledged)
  }
}

/** The thread that holds the ledger speaks to the referee. A port of its own keeps this one alive meanwhile. */
async function ask(question: Question): Promise<unknown> {
  const { port1: replies, port2: replyTo } = new MessageChannel()
  port.postMessage({ kind: 'question', question, replyTo } satisfies WorkerMessage, [replyTo])
  const [reply] = await once(replies, 'message')
  replies.close()
  return reply
}

/** Ends the whole job, and fails no run: the fault is the ledger's or ours. */
function abort(error: unknown): never {
  post({ kind: 'fatal', error: reportError(error, 'store-failed') })
  process.exit()
}

function* recordedLines({ run, recorded }: Task): Generator<Pick<StoredLine, 'line'>> {
  try {
    yield* typeof recorded === 'string'
      ? [{ line: recorded }]
      : readStreamLines(store(), run.stream, recorded)
  } catch (error) {
    abort(error)
  }
}

const plan = decodeValue(setup.plan, { readBlob: (hash) => store().readBlob(hash) }) as Plan
const code = plan.command ? new FrozenCommand(setup.code, plan.command, abort) : new FrozenCode(setup.code)
const outbox = mode === 'record' ? new Outbox({ send }) : undefined
const referee = plan.referee === undefined ? undefined : outbox ? { ask } : { seeds: setup.secretSeeds }
let interrupt: (error: unknown) => void = () => {}

/** A resume cannot repeat a call from outside, so a worker that is told to stop does so between two. */
function stopIfTold(): void {
  if (!Atomics.load(signals, SIGNAL.stopping)) return
  outbox?.flush(true)
  process.exit()
}

async function perform(task: Task): Promise<void> {
  const startedMs = performance.now()
  const journal = new Journal({
    stream: task.run.stream,
    recorded: recordedLines(task),
    outbox,
    tolerances: mode === 'tolerant' || mode === 'blind' ? plan.tolerances : {},
    locate: (stack) => code.locate(stack),
    onEvent: () => signals[SIGNAL.heartbeat]!++,
  })
  const { promise: stalled, reject } = Promise.withResolvers<never>()
  interrupt = reject
  stalled.catch(() => {})
  // With nothing left to keep the event loop alive, a run that waits for ever is found at once.
  port.unref()
  const supplies = new Supplies(store, task.supplies, abort)
  const performed = await performRun({
    code,
    plan,
    run: task.run,
    journal,
    supplies,
    blind: mode.startsWith('blind'),
    referee,
    stalled,
    betweenCalls() {
      Atomics.store(signals, SIGNAL.calling, 1)
      stopIfTold()
    },
  })
  port.ref()
  // The last answers from outside are durable before the worker may be ended without notice again.
  outbox?.flush(Atomics.load(signals, SIGNAL.calling) === 1)
  Atomics.store(signals, SIGNAL.calling, 0)
  post({ kind: 'performed', performed, elapsedMs: performance.now() - startedMs })
  stopIfTold()
  // The rejections that a failed run left unhandled come now, and must not fail the next.
  await nextTurn()
}

process.on('beforeExit', () => {
  port.ref()
  interrupt(new AntelogError('incomplete', 'it awaits a promise that can never settle'))
})
process.on('uncaughtException', (error) => {
  const kind = error instanceof AntelogError ? error.code : ''
  // A timer that an ended run left behind must not fail the run after it.
  if (kind === 'closed')
    console.log(`antelog: a call came too late, and was not recorded: ${code.describe(error)}`)
  // The run's status already tells of a call that was refused for its budget.
  else if (!['diverged', 'incomplete', 'exhausted'].includes(kind)) interrupt(error)
})

let queue = Promise.resolve()
port.on('message', (task: Task) => {
  queue = queue.then(() => perform(task)).catch(abort)
})
post({ kind: 'ready' })
