import { type Exposure, exposureOf, type SeedUse } from '../domain/exposure.ts'
import { isHeldOut, type PlannedRun, seedsOf } from '../domain/schedule.ts'
import { lacksInput } from '../domain/start.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import { readSecretSeeds, readStudy, type Study, studyIds } from './study.ts'

/** The seed that a world really had for a listed one. Nothing while a referee keeps it secret. */
export function worldSeedOf(reader: LedgerReader, study: Study): (listed: string) => string | undefined {
  if (study.plan.referee === undefined) return (listed) => listed
  const revealed = readSecretSeeds(reader, study)
  return (listed) => revealed?.[listed]
}

/** Tells whether a study was the first of its ledger to meet its held-out seeds. */
export function readExposures(reader: LedgerReader): (study: Study) => Exposure {
  const uses = studyIds(reader).map((id) => seedUseOf(reader, readStudy(reader, id)))
  return (study) => {
    const { id, plan } = study
    if (plan.heldOut.length === 0) return { label: 'no held-out seeds', earlier: [] }
    const real = worldSeedOf(reader, study)
    const heldOut = new Set(
      plan.phases.filter((phase) => isHeldOut(plan, phase)).flatMap((phase) => seedsOf(plan, phase)),
    )
    const own = uses.find((use) => use.study === id)!
    return exposureOf(
      own,
      [...heldOut].flatMap((listed) => real(listed) ?? []),
      uses,
    )
  }
}

/** Where a run met its seeds. One that lacks an input fails before its code is called, and meets none. */
export function positionOfUse(reader: LedgerReader, run: PlannedRun): number | undefined {
  const head = reader.chain.streams.get(run.stream)
  if (run.inputs.length > 0 && head && head.length <= 2) {
    const [started] = reader.events(run.stream, ['run.started'])
    if (started && lacksInput(run, started.data)) return undefined
  }
  return head?.spans[0]?.[1]
}

function seedUseOf(reader: LedgerReader, study: Study): SeedUse {
  const { id, plan, runs } = study
  const real = worldSeedOf(reader, study)
  const firstUsed = new Map<string, number>()
  for (const run of runs) {
    const started = positionOfUse(reader, run)
    if (started === undefined) continue
    for (const seed of run.seeds.flatMap((listed) => real(listed) ?? []))
      firstUsed.set(seed, Math.min(started, firstUsed.get(seed) ?? started))
  }
  return { study: id, world: plan.world, firstUsed }
}
