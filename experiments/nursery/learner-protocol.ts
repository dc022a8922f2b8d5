// The line protocol of a pixel learner: its three requests, and what each answer must hold.
import { type BlobValue, blob } from 'antelog'
import { ACTIONS, type Action } from './actions.ts'
import { unpackFrame } from './frames.ts'
import type { Sight } from './pixel-world.ts'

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

type Reply = Record<string, unknown>

/** One request, and how to check its reply and turn it into a value that can be recorded. */
export interface Exchange<Answer> {
  readonly type: string
  readonly fields: () => object
  readonly read: (reply: Reply) => Answer
}
export type Ask = <Answer>(exchange: Exchange<Answer>) => Promise<Answer>

export function speakTo(ask: Ask): Learner {
  return {
    start: (seed, learning, weights) =>
      ask({
        type: 'start',
        fields: () => ({ seed, learning, weights: weights?.bytes().toBase64() ?? null }),
        read: readName,
      }),
    choose: ({ frame, reward, first, last }) =>
      ask({
        type: 'step',
        fields: () => ({ image: unpackFrame(frame).toBase64(), reward, first, last }),
        read: readAction,
      }),
    save: () => ask({ type: 'save', fields: () => ({}), read: readSaved }),
  }
}

function readName({ name }: Reply): string {
  return typeof name === 'string' ? name : refuse('start', '"name" as text')
}

function readAction({ action }: Reply): Action {
  const chosen = typeof action === 'number' ? ACTIONS[action] : undefined
  return chosen ?? refuse('step', '"action" as a whole number from 0 to 4')
}

function readSaved({ weights, updates }: Reply): Saved {
  const isCount = typeof updates === 'number' && Number.isInteger(updates) && updates >= 0
  if (!isCount) refuse('save', 'a count of "updates"')
  return { weights: blob(decodeWeights(weights)), updates }
}

function decodeWeights(weights: unknown): Uint8Array {
  try {
    return Uint8Array.fromBase64(weights as string)
  } catch {
    refuse('save', '"weights" in base64')
  }
}

function refuse(type: string, expected: string): never {
  throw new Error(`the learner's answer to "${type}" lacks ${expected}: see docs/studies/nursery-learners.md`)
}
