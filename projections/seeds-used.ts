// Which seeds of which world have been used, when, and by what.
import type { Exposure } from '../domain/exposure.ts'
import { isHeldOut, phaseOf } from '../domain/schedule.ts'
import { type EventName, formatEventName, studyStream } from '../events/names.ts'
import { clockOf } from './as-of.ts'
import type { CachedReader } from './cache/reader.ts'
import { positionOfUse, readExposures, worldSeedOf } from './exposure.ts'
import { noSuch } from './no-such.ts'
import { readStudy, type Study, studyIds } from './study.ts'

/** One study's use of one seed. */
export interface SeedUsed {
  readonly world: string
  /** In decimal, with every digit. Null while a referee keeps it secret. */
  readonly seed: string | null
  readonly study: string
  readonly namespace: string
  readonly heldOut: boolean
  readonly runs: number
  /** The start of the first of those runs, and the writer's clock then. */
  readonly event: EventName
  readonly position: number
  readonly time: string | undefined
}

export interface SeedsUsed {
  readonly studies: readonly (Exposure & {
    readonly id: string
    readonly world: string
    readonly event: EventName
  })[]
  /** In the order of use. */
  readonly uses: readonly SeedUsed[]
}

/** Of a world, of the world of a study, or of all. */
export function readSeedsUsed(reader: CachedReader, name?: string): SeedsUsed {
  const all = reader.cache.remember('seeds used', reader.chain.cursor.position, (): SeedsUsed => {
    const studies = studyIds(reader).map((id) => readStudy(reader, id))
    const [timeAt, exposureOf] = [clockOf(reader), readExposures(reader)]
    return {
      studies: studies.map((study) => ({
        id: study.id,
        world: study.plan.world,
        event: formatEventName(studyStream(study.id), 0),
        ...exposureOf(study),
      })),
      uses: studies
        .flatMap((study) => usesOf(reader, study))
        .sort((a, b) => a.position - b.position)
        .map((use) => ({ ...use, time: timeAt(use.position) })),
    }
  })
  if (name === undefined) return all
  const { studies, uses } = all
  const found = studies.find(({ id }) => id === name) ?? studies.find(({ world }) => world === name)
  if (!found) throw noSuch('study or world', name, new Set(studies.flatMap(({ id, world }) => [id, world])))
  const isOfWorld = ({ world }: { readonly world: string }): boolean => world === found.world
  return { studies: studies.filter(isOfWorld), uses: uses.filter(isOfWorld) }
}

function usesOf(reader: CachedReader, study: Study): Omit<SeedUsed, 'time'>[] {
  const { id, plan, runs } = study
  const real = worldSeedOf(reader, study)
  const uses = new Map<string, Omit<SeedUsed, 'time'>>()
  for (const run of runs) {
    const { stream, seeds, labels } = run
    const position = positionOfUse(reader, run)
    if (position === undefined) continue
    const phase = phaseOf(plan, labels)
    for (const seed of seeds) {
      const known = uses.get(seed)
      const first =
        known && known.position < position ? known : { position, event: formatEventName(stream, 0) }
      const use = {
        world: plan.world,
        seed: real(seed) ?? null,
        study: id,
        namespace: phase.seeds,
        heldOut: isHeldOut(plan, phase),
      }
      uses.set(seed, { ...use, runs: (known?.runs ?? 0) + 1, event: first.event, position: first.position })
    }
  }
  return [...uses.values()]
}
