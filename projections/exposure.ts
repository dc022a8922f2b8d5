import { type Exposure, exposureOf, type SeedUse } from '../domain/exposure.ts'
import { isHeldOut, seedsOf } from '../domain/schedule.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import type { Study } from './study.ts'

export function seedUseOf(reader: LedgerReader, { id, plan, runs }: Study): SeedUse {
  const firstUsed = new Map<string, number>()
  for (const { stream, seeds } of runs) {
    const started = reader.chain.streams.get(stream)?.spans[0]?.[1]
    if (started === undefined) continue
    for (const seed of seeds) firstUsed.set(seed, Math.min(started, firstUsed.get(seed) ?? started))
  }
  return { study: id, world: plan.world, firstUsed }
}

/** Whether `study` was the first of `studies` to meet its held-out seeds. */
export function readExposure(reader: LedgerReader, study: Study, studies: readonly Study[]): Exposure {
  const { plan } = study
  const heldOut = new Set(
    plan.phases.filter((phase) => isHeldOut(plan, phase)).flatMap((phase) => seedsOf(plan, phase)),
  )
  return exposureOf(
    seedUseOf(reader, study),
    [...heldOut],
    studies.map((other) => seedUseOf(reader, other)),
  )
}
