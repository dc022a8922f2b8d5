// A run's side of a refereed world.
import { AntelogError } from '../../events/errors.ts'
import type { DataOf } from '../../events/types.ts'
import type { Answer } from '../exchange.ts'
import { errorOf } from '../failure.ts'
import type { Journal } from '../journal.ts'
import type { RunLog } from '../run-log.ts'
import type { WorldHost } from './held-world.ts'
import { type Answered, type Closed, type Question, unpack } from './protocol.ts'

/** It never rejects: where the referee fails, the whole job ends, and the run can be resumed. */
export type AskReferee = (question: Question) => Promise<unknown>

export class RefereedWorld {
  constructor(
    private readonly log: RunLog,
    private readonly host: WorldHost,
  ) {}

  async respond(type: 'commit' | 'probe', intent: DataOf<'commit'>, rev: number): Promise<Answer> {
    return unpack(await this.host.answer(type, intent, rev))
  }

  save(): never {
    throw refusedSave()
  }

  async close(): Promise<void> {
    // A resume that has diverged must not end a world that the recorded run still needs.
    if (this.log.journal.halt) return
    const { metrics, error } = await this.host.close()
    for (const metric of metrics) this.log.record('metric', unpack(metric))
    if (error) throw errorOf(error)
  }
}

/** A world that the referee holds. The questions name events only: their lines are taken from the log. */
export function remoteWorld(journal: Journal, world: number, ask: AskReferee): WorldHost {
  const { stream } = journal
  return {
    answer: async (_type, _intent, of) =>
      ((await ask({ stream, through: of, want: 'answer' })) as Answered).answer,
    async close() {
      const through = journal.rev - 1
      await journal.sealed()
      return (await ask({ stream, through, want: 'close', world })) as Closed
    },
  }
}

export function refusedSave(): AntelogError {
  return new AntelogError(
    'refused',
    'a refereed world cannot be saved, since the log would then show its secrets',
  )
}
