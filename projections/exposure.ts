import { type Exposure, exposureOf, type SeedUse } from '../domain/exposure.ts'
import { isHeldOut, seedsOf } from '../domain/schedule.ts'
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

function seedUseOf(reader: LedgerReader, study: Study): SeedUse {
  const { id, plan, runs } = study
  const real = worldSeedOf(reader, study)
  const firstUsed = new Map<string, number>()
  for (const { stream, seeds } of runs) {
    const started = reader.chain.streams.get(stream)?.spans[0]?.[1]
    if (started === undefined) continue
    for (const seed of seeds.flatMap((listed) => real(listed) ?? []))
      firstUsed.set(seed, Math.min(started, firstUsed.get(seed) ?? started))
  }
  return { study: id, world: plan.world, firstUsed }
}
