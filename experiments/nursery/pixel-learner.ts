// The two ways in which a pixel learner's answers get into the ledger.
import { mkdtempDisposableSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { AntelogError, StudyRun } from 'antelog'
import { LEARNER_LIMIT_SECONDS } from './constants.ts'
import { type LearnerProcess, startProcess } from './learner-process.ts'
import { type Ask, type Exchange, type Learner, speakTo } from './learner-protocol.ts'
import type { PixelParams } from './pixel-params.ts'

type Run = StudyRun<string, string, PixelParams>

/**
 * The frozen file is part of the study, so every replay runs it again. A command is not: its answers are
 * recorded, and a replay plays them back without starting it.
 */
export async function withLearner(run: Run, body: (learner: Learner) => Promise<void>): Promise<void> {
  const { learner } = run.params
  const words = typeof learner === 'string' ? (learner.match(/\S+/g) ?? []) : learner
  if (words.length > 0) return withProcess(words, (ask) => body(speakTo(recording(run, ask))))

  using folder = mkdtempDisposableSync(join(tmpdir(), 'antelog-learner-'))
  const file = join(folder.path, 'learner.mjs')
  writeFileSync(file, run.file('learner'))
  await withProcess([process.execPath, file], (ask) => body(speakTo(ask)))
}

/** The process starts at the first request, so a replay that plays every answer back never starts it. */
async function withProcess(command: readonly string[], body: (ask: Ask) => Promise<void>): Promise<void> {
  let child: LearnerProcess | undefined
  const ask: Ask = async ({ type, fields, read }) => {
    child ??= startProcess(command, LEARNER_LIMIT_SECONDS)
    return read(await child.ask({ type, ...fields() }))
  }
  try {
    await body(ask)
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
