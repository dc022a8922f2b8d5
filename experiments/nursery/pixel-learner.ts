// The pixel learner as the study sees it, and the two ways in which its answers get into the ledger.
import { type AntelogError, type BlobValue, blob, type StudyRun } from 'antelog'
import { ACTIONS, type Action } from './actions.ts'
import { LEARNER_LIMIT_SECONDS } from './constants.ts'
import { unpackFrame } from './frames.ts'
import { type LearnerProcess, startProcess } from './learner-process.ts'
import type { Sight } from './pixel-world.ts'

export interface PixelParams {
  /** A command line, split at spaces, or a list of its words. Empty for the frozen file `learner`. */
  readonly learner: string | readonly string[]
  /** The budget allows the protocol's eight at most. */
  readonly trainingSeasons: number
}

export interface Saved {
  readonly weights: BlobValue
  /** Gradient updates since the start, on the learner's own word. */
  readonly updates: number
}

export interface Learner {
  /** Returns the learner's name for itself. With no weights it makes its own from the seed. */
  start(seed: number, learning: boolean, weights?: BlobValue): Promise<string>
  choose(sight: Sight): Promise<Action>
  save(): Promise<Saved>
}

type Run = StudyRun<string, string, PixelParams>
type Reply = Record<string, unknown>

/** One request, and how to check its reply and turn it into a value that can be recorded. */
interface Exchange<Answer> {
  readonly type: string
  readonly fields: () => object
  readonly read: (reply: Reply) => Answer
}
type Ask = <Answer>(exchange: Exchange<Answer>) => Promise<Answer>

/**
 * The frozen file is part of the study, so every replay runs it again. A command is not: its answers are
 * recorded, and a replay plays them back without starting it.
 */
export async function withLearner(run: Run, body: (learner: Learner) => Promise<void>): Promise<void> {
  const { learner } = run.params
  const words = typeof learner === 'string' ? (learner.match(/\S+/g) ?? []) : learner
  const isFrozen = words.length === 0
  const command = isFrozen
    ? [process.execPath, '--input-type=module', '--eval', new TextDecoder().decode(run.file('learner'))]
    : words

  let child: LearnerProcess | undefined
  const ask: Ask = async ({ type, fields, read }) => {
    child ??= startProcess(command, LEARNER_LIMIT_SECONDS)
    return read(await child.ask({ type, ...fields() }))
  }
  try {
    await body(speakTo(isFrozen ? ask : recording(run, ask)))
  } finally {
    await child?.stop()
  }
}

function recording(run: Run, ask: Ask): Ask {
  /** What a resumed run played back, which its new process has yet to be told. */
  const missed: { exchange: Exchange<unknown>; answer: unknown }[] = []
  return async function askOnRecord<Answer>(exchange: Exchange<Answer>): Promise<Answer> {
    let isLive = false
    async function askAfterCatchingUp(): Promise<Answer> {
      isLive = true
      for (const earlier of missed.splice(0)) {
        const again = await ask(earlier.exchange)
        if (earlier.exchange.type === 'step' && again !== earlier.answer)
          throw new Error(
            'the learner did not repeat its actions from before the interruption: record the study anew',
          )
      }
      return ask(exchange)
    }
    try {
      const reserve = { probes: 0, learnerCalls: 1 }
      const answer = await run.probe({ learner: exchange.type }, askAfterCatchingUp, { reserve })
      if (!isLive) missed.push({ exchange, answer })
      return answer
    } catch (error) {
      // The process that was asked ended with the recorder, so the request can be put to its successor.
      if (!isLive && (error as AntelogError).code === 'uncertain') return askOnRecord(exchange)
      throw error
    }
  }
}

function speakTo(ask: Ask): Learner {
  return {
    start: (seed, learning, weights) =>
      ask({
        type: 'start',
        fields: () => ({
          seed,
          learning,
          weights: weights ? Buffer.from(weights.bytes()).toString('base64') : null,
        }),
        read: ({ name }) => (typeof name === 'string' ? name : refuse('start', '"name" as text')),
      }),
    choose: ({ frame, reward, first, last }) =>
      ask({
        type: 'step',
        fields: () => ({ image: unpackFrame(frame).toString('base64'), reward, first, last }),
        read: ({ action }) =>
          (typeof action === 'number' && ACTIONS[action]) ||
          refuse('step', '"action" as a whole number from 0 to 4'),
      }),
    save: () =>
      ask({
        type: 'save',
        fields: () => ({}),
        read: ({ weights, updates }) =>
          typeof weights === 'string' &&
          typeof updates === 'number' &&
          Number.isInteger(updates) &&
          updates >= 0
            ? { weights: blob(Buffer.from(weights, 'base64')), updates }
            : refuse('save', '"weights" in base64 and a count of "updates"'),
      }),
  }
}

function refuse(type: string, expected: string): never {
  throw new Error(`the learner's answer to "${type}" lacks ${expected}: see docs/studies/nursery-learners.md`)
}
