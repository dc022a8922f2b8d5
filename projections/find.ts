import { AntelogError } from '../events/errors.ts'
import { formatEventName, parseEventName, studyIdOf, studyStream, suggest } from '../events/names.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import { readStudy, type Study, studyIds } from './study.ts'

export type Target =
  | { readonly kind: 'study'; readonly id: string }
  | { readonly kind: 'stream'; readonly stream: string }
  | { readonly kind: 'event'; readonly name: string }

/** What a user means by a name. `study/` and `run/` may be left out. */
export function findTarget(reader: LedgerReader, name: string): Target {
  const { streams } = reader.chain
  const streamOf = (given: string): string | undefined =>
    [given, studyStream(given), `run/${given}`].find((stream) => streams.has(stream))
  const stream = streamOf(name)
  if (stream)
    return stream.startsWith('study/') ? { kind: 'study', id: studyIdOf(stream) } : { kind: 'stream', stream }
  const event = parseEventName(name)
  const holder = event && streamOf(event.stream)
  if (holder) return { kind: 'event', name: formatEventName(holder, event.rev) }
  const runs = [...streams.keys()].map((known) =>
    name.startsWith('run/') ? known : known.replace(/^run\//, ''),
  )
  const hint = suggest(event?.stream ?? name, [...studyIds(reader), ...runs]) || ' "antelog ls" lists them.'
  throw new AntelogError('not-found', `there is no study, run or event ${JSON.stringify(name)}.${hint}`)
}

export function findRun(reader: LedgerReader, name: string): string {
  const target = findTarget(reader, reader.chain.streams.has(`run/${name}`) ? `run/${name}` : name)
  if (target.kind === 'stream' && target.stream.startsWith('run/')) return target.stream
  throw new AntelogError('bad-input', `${name} is not a run. Read it with "antelog log ${name}"`)
}

export function findEvent(reader: LedgerReader, name: string): string {
  const target = findTarget(reader, name)
  return target.kind === 'event' ? target.name : name
}

/** Some runs, with the study whose runs they all are, if there is one. */
export interface Scope {
  readonly study: Study | undefined
  readonly streams: readonly string[]
}

/** The started runs that a name stands for: a study's, one run, those of a pattern such as `tuning*`, or all. */
export function findRuns(reader: LedgerReader, name: string | undefined): Scope {
  const { streams } = reader.chain
  const target = name === undefined || isPattern(reader, name) ? undefined : findTarget(reader, name)
  if (target?.kind === 'study') {
    const study = readStudy(reader, target.id)
    return { study, streams: study.runs.map(({ stream }) => stream).filter((stream) => streams.has(stream)) }
  }
  if (target?.kind === 'event')
    throw new AntelogError('bad-input', `${target.name} is an event. Name its run or its study`)
  const runs = findStreams(reader, name).filter((stream) => stream.startsWith('run/'))
  if (name !== undefined && runs.length === 0)
    throw new AntelogError('not-found', `${JSON.stringify(name)} names no run. "antelog ls" lists them`)
  const [study, ...others] = new Set(runs.map((stream) => streams.get(stream)!.study))
  return {
    study: study === undefined || others.length > 0 ? undefined : readStudy(reader, study),
    streams: runs,
  }
}

/** The streams that a name or a pattern stands for, or with none, all. */
export function findStreams(reader: LedgerReader, name: string | undefined): string[] {
  const all = reader.chain.streams.keys()
  if (name === undefined) return [...all]
  if (isPattern(reader, name)) return [...all].filter(matcherOf(name))
  const target = findTarget(reader, name)
  if (target.kind === 'event') return [parseEventName(target.name)!.stream]
  return [target.kind === 'study' ? studyStream(target.id) : target.stream]
}

/** A `*` stands for any characters, and `run/` may be left out. */
export function matcherOf(pattern: string): (stream: string) => boolean {
  const [first, ...middle] = pattern.split('*')
  const last = middle.pop()
  const matches = (name: string): boolean => {
    if (last === undefined) return name === first
    let at = name.startsWith(first!) ? first!.length : Number.POSITIVE_INFINITY
    for (const part of middle) {
      const found = name.indexOf(part, at)
      at = found < at ? Number.POSITIVE_INFINITY : found + part.length
    }
    return at + last.length <= name.length && name.endsWith(last)
  }
  return (stream) => matches(stream) || (stream.startsWith('run/') && matches(stream.slice('run/'.length)))
}

/** A run may have a `*` in its name, which then means that run. */
export function isPattern({ chain: { streams } }: LedgerReader, name: string): boolean {
  const stream = parseEventName(name)?.stream ?? name
  return name.includes('*') && ![name, stream].some((one) => streams.has(one) || streams.has(`run/${one}`))
}
