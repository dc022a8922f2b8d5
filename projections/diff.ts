// How two runs, two studies or two ledgers differ. It reads recorded events, and runs no code.

import { differences } from '../domain/compare.ts'
import { AntelogError } from '../events/errors.ts'
import { formatEventName, studyStream } from '../events/names.ts'
import type { CachedReader } from './cache/reader.ts'
import type { Change } from './compare-events.ts'
import { compareRuns, type FieldChange, type Pair, type Trace } from './compare-runs.ts'
import { findTarget } from './find.ts'
import { readStudy, type Study, studyIds } from './study.ts'

export interface Diff extends Omit<Trace, 'fields'> {
  readonly kind: 'runs' | 'studies' | 'ledgers'
  readonly a: string
  readonly b: string
  readonly isSame: boolean
  /** Whether every run has its pair, and no status, last metric, spending, output or verdict differs. */
  readonly isOutcomeSame: boolean
  readonly fields: readonly FieldChange[]
  /** Runs and studies that have no pair. */
  readonly onlyInA: readonly string[]
  readonly onlyInB: readonly string[]
  readonly plan: readonly Change[]
  readonly sources: readonly { readonly path: string; readonly change: 'changed' | 'added' | 'removed' }[]
  readonly verdicts: readonly Change[]
}

/** Two runs or two studies, each of its own reader. */
export function diffTargets(ours: CachedReader, a: string, theirs: CachedReader, b: string): Diff {
  const [first, second] = [findTarget(ours, a), findTarget(theirs, b)]
  if (first.kind === 'study' && second.kind === 'study') {
    const studies = [[readStudy(ours, first.id), readStudy(theirs, second.id)]] as const
    const runs = pairRuns(runsOf(ours, studies[0][0]), runsOf(theirs, studies[0][1]))
    return diffOf({ kind: 'studies', a: first.id, b: second.id }, ours, theirs, runs, studies)
  }
  if (first.kind === 'stream' && second.kind === 'stream' && [first, second].every(isRun)) {
    const pair = { a: first.stream, b: second.stream }
    const [one, other] = [ours.head(pair.a).study, theirs.head(pair.b).study]
    const studies = one && other ? [[readStudy(ours, one), readStudy(theirs, other)] as const] : []
    return diffOf(
      { kind: 'runs', ...pair },
      ours,
      theirs,
      { pairs: [pair], onlyInA: [], onlyInB: [] },
      studies,
    )
  }
  throw new AntelogError('bad-input', `${a} and ${b} are not of one kind. Name two runs, studies or ledgers`)
}

/** Studies are paired by id and runs by name. Times, hosts, keys and the order of writing are left out. */
export function diffLedgers(ours: CachedReader, theirs: CachedReader): Diff {
  const namesOf = ({ chain }: CachedReader): Map<string, string> =>
    new Map(
      [...chain.streams.keys()].filter((name) => /^(run|study)\//.test(name)).map((name) => [name, name]),
    )
  const { pairs, ...unpaired } = pairRuns(namesOf(ours), namesOf(theirs))
  const studies = studyIds(ours)
    .filter((id) => theirs.chain.streams.has(studyStream(id)))
    .map((id) => [readStudy(ours, id), readStudy(theirs, id)] as const)
  const runs = { pairs: pairs.filter(({ a }) => isRun({ stream: a })), ...unpaired }
  return diffOf({ kind: 'ledgers', a: ours.store.name, b: theirs.store.name }, ours, theirs, runs, studies)
}

interface Pairing extends Pick<Diff, 'onlyInA' | 'onlyInB'> {
  readonly pairs: readonly Pair[]
}

function diffOf(
  title: Pick<Diff, 'kind' | 'a' | 'b'>,
  ours: CachedReader,
  theirs: CachedReader,
  { pairs, onlyInA, onlyInB }: Pairing,
  studies: readonly (readonly [Study, Study])[],
): Diff {
  const trace = compareRuns(ours, theirs, pairs)
  const within = ({ id }: Study, name: string): string => (title.kind === 'ledgers' ? `${id}: ${name}` : name)
  const changes = (rev: number, partOf: (study: Study) => unknown): Change[] =>
    studies.flatMap(([a, b]) => {
      const at = ({ id }: Study, value: unknown): Change['a'] => ({
        event: value === undefined && rev > 0 ? null : formatEventName(studyStream(id), rev),
        value,
      })
      return [...differences(partOf(a), partOf(b))].map(({ field, recorded, other }) => ({
        field: within(a, field),
        a: at(a, recorded),
        b: at(b, other),
      }))
    })
  const plan = changes(0, (study) => study.plan)
  const verdicts = title.kind === 'runs' ? [] : changes(1, (study) => study.conclusion?.verdicts ?? {})
  const sources = studies.flatMap(([a, b]) =>
    changedSources(a, b).map(({ path, change }) => ({ path: within(a, path), change })),
  )
  const isOutcomeSame = [onlyInA, onlyInB, verdicts, trace.outcomes].every(({ length }) => length === 0)
  const isSame = isOutcomeSame && trace.runs.differing === 0 && plan.length === 0 && sources.length === 0
  return { ...title, isSame, isOutcomeSame, ...trace, onlyInA, onlyInB, plan, sources, verdicts }
}

function changedSources(a: Study, b: Study): Diff['sources'] {
  const [ours, theirs] = [new Map(Object.entries(a.sources)), new Map(Object.entries(b.sources))]
  const changed = [...new Set([...ours.keys(), ...theirs.keys()])]
    .filter((path) => ours.get(path) !== theirs.get(path))
    .sort()
    .map(
      (path) =>
        ({ path, change: !ours.has(path) ? 'added' : theirs.has(path) ? 'changed' : 'removed' }) as const,
    )
  // The kit is frozen with the sources, but is not one of them.
  return changed.length === 0 && a.code.hash !== b.code.hash
    ? [{ path: '(the bundle)', change: 'changed' }]
    : changed
}

/** Each started run, by what its name is within the study. */
function runsOf({ chain }: CachedReader, { id, runs }: Study): Map<string, string> {
  const started = runs.filter(({ stream }) => chain.streams.has(stream))
  return new Map(started.map(({ stream }) => [stream.slice(`run/${id}/`.length), stream]))
}

function pairRuns(ours: ReadonlyMap<string, string>, theirs: ReadonlyMap<string, string>): Pairing {
  const only = (these: typeof ours, those: typeof ours): string[] =>
    [...these].flatMap(([key, stream]) => (those.has(key) ? [] : [stream]))
  return {
    pairs: [...ours].flatMap(([key, a]) => (theirs.has(key) ? [{ a, b: theirs.get(key)! }] : [])),
    onlyInA: only(ours, theirs),
    onlyInB: only(theirs, ours),
  }
}

function isRun({ stream }: { readonly stream: string }): boolean {
  return stream.startsWith('run/')
}
