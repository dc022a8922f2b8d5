import { AntelogError } from '../events/errors.ts'
import { parseEventName, suggest } from '../events/names.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import { studyIds } from './study.ts'

export type Target =
  | { readonly kind: 'study'; readonly id: string }
  | { readonly kind: 'stream'; readonly stream: string }
  | { readonly kind: 'event'; readonly name: string }

/** What a user means by a name. `study/` and `run/` may be left out. */
export function findTarget(reader: LedgerReader, name: string): Target {
  const { streams } = reader.chain
  const streamOf = (given: string): string | undefined =>
    [given, `study/${given}`, `run/${given}`].find((stream) => streams.has(stream))
  const stream = streamOf(name)
  if (stream)
    return stream.startsWith('study/')
      ? { kind: 'study', id: stream.slice('study/'.length) }
      : { kind: 'stream', stream }
  const event = parseEventName(name)
  const holder = event && streamOf(event.stream)
  if (holder) return { kind: 'event', name: `${holder}@${event.rev}` }
  const runs = [...streams.keys()].map((known) =>
    name.startsWith('run/') ? known : known.replace(/^run\//, ''),
  )
  const hint = suggest(event?.stream ?? name, [...studyIds(reader), ...runs]) || ' "antelog ls" lists them.'
  throw new AntelogError('not-found', `there is no study, run or event ${JSON.stringify(name)}.${hint}`)
}
