import type { PlannedRun } from '../domain/schedule.ts'
import { decodeValue } from '../events/decode.ts'
import { encodeValue } from '../events/encode.ts'
import type { Plan } from '../events/plan.ts'
import type { SecretSeeds } from '../ledger/attestation.ts'
import type { FrozenCode } from './frozen-code.ts'
import type { Setting } from './simulation.ts'
import { sourceEventsOf } from './source.ts'
import type { Supplies } from './supplies.ts'

export interface RunOfStudy {
  readonly code: { readonly kit: Pick<FrozenCode['kit'], 'createRandom'> }
  readonly plan: Plan
  readonly run: PlannedRun
  readonly supplies: Supplies
}

/** What a run's worlds are given. A referee's `secret` seeds take the place of the listed ones. */
export function settingOf({ code, plan, run, supplies }: RunOfStudy, secret?: SecretSeeds): Setting {
  return {
    seeds: secret ? run.seeds.map((seed) => secret[seed]!) : run.seeds,
    condition: run.labels.condition ?? '',
    phase: run.labels.phase,
    params: copyParams(plan, supplies),
    createRandom: code.kit.createRandom,
    file: (name) => supplies.file(plan, name),
    sourceEvents: () => sourceEventsOf(plan, supplies),
  }
}

/** Each side gets its own copy, so that neither can reach the other, or a later run, by changing it. */
export function copyParams({ params }: Plan, supplies: Supplies): Plan['params'] {
  return decodeValue(encodeValue(params), supplies) as Plan['params']
}
