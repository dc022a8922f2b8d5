import * as E from 'fp-ts/lib/Either.js'
import { type Attachments, encodeValue } from '../events/encode.ts'
import { AntelogError } from '../events/errors.ts'
import { fields, Name, Values } from '../events/fields.ts'
import { NO_HASH } from '../events/hash.ts'
import { studyStream, versionName } from '../events/names.ts'
import type { DataOf } from '../events/types.ts'
import { validate } from '../events/validate.ts'
import { type Draft, Drafter } from '../ledger/draft.ts'
import type { LedgerWriter } from '../ledger/writer.ts'

interface Start {
  readonly name: string
  readonly data: Uint8Array
  readonly attachments: Attachments
  resolve(started: Draft): void
  reject(error: unknown): void
}

const RunOptions = fields({ name: Name }, { labels: Values })
/** An upper bound on the bytes of a line beside its data. */
const ENVELOPE_BYTES = 1024

/** Starts exploratory runs. A name is settled under the lock, and starts that are asked for together share a sync. */
export class RunStarts {
  private readonly waiting: Start[] = []

  constructor(private readonly takeWriter: () => LedgerWriter) {}

  /** Resolves with the run's `run.started` once that is durable. */
  add(name: string, started: DataOf<'run.started'>): Promise<Draft> {
    return new Promise((resolve, reject) => {
      const checked = validate(RunOptions, { name, labels: started.labels })
      if (E.isLeft(checked))
        throw new AntelogError('bad-value', `${checked.left.field}: ${checked.left.cause}`)
      const attachments: Attachments = new Map()
      encodeValue({ name })
      const data = Buffer.from(encodeValue(started, attachments))
      if (this.waiting.push({ name, data, attachments, resolve, reject }) === 1)
        queueMicrotask(() => this.write())
    })
  }

  private write(): void {
    const starts = this.waiting.splice(0)
    try {
      const writer = this.takeWriter()
      for (let first = 0; first < starts.length;) {
        let end = first + 1
        for (let bytes = 0; end < starts.length && bytes < writer.store.batchBytes / 2; end++) {
          bytes += starts[end - 1]!.data.length + starts[end]!.data.length + ENVELOPE_BYTES
        }
        writeBatch(writer, starts.slice(first, end))
        first = end
      }
    } catch (error) {
      for (const { reject } of starts) reject(error)
    }
  }
}

function writeBatch(writer: LedgerWriter, starts: readonly Start[]): void {
  const drafts = new Map<Start, Draft>()
  writer.commit(({ streams }) => {
    const named = new Set<string>()
    drafts.clear()
    for (const start of starts) {
      try {
        const drafter = new Drafter(
          freeStream(start.name, (stream) => streams.has(stream) || named.has(stream)),
          0,
          NO_HASH,
        )
        drafter.append('run.started', start.data, start.attachments)
        named.add(drafter.stream)
        drafts.set(start, drafter.take())
      } catch (error) {
        start.reject(error)
      }
    }
    return { drafts: [...drafts.values()] }
  })
  for (const [{ resolve }, draft] of drafts) resolve(draft)
}

/** Finds a free number by doubling and halving, since one name may have been used 100,000 times. */
function freeStream(name: string, isTaken: (stream: string) => boolean): string {
  const [first] = name.split('/')
  if (first !== name && isTaken(studyStream(first!))) {
    throw new AntelogError(
      'refused',
      `run names that begin with "${first}/" belong to the study ${first}. Choose another`,
    )
  }
  const streamOf = (version: number): string => `run/${versionName(name, version)}`
  let [taken, free] = [0, 1]
  while (isTaken(streamOf(free))) [taken, free] = [free, 2 * free]
  while (free - taken > 1) {
    const middle = Math.floor((taken + free) / 2)
    if (isTaken(streamOf(middle))) taken = middle
    else free = middle
  }
  return streamOf(free)
}
