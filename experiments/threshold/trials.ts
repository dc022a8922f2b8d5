import { range } from 'antelog'
import type { Arm } from './arms.ts'
import type { Trial } from './episode.ts'
import { PROBE_BUDGET, RECOVERY_BUDGET } from './task.ts'

export function ordinaryTrial(arm: Arm): Trial {
  return { name: 'ordinary', inWorld: arm === 'shuffled' ? { shuffled: true } : {} }
}

/** The two branch interventions, and the protocol's five required ones. None counts towards an ordinary score. */
export function interventions(clamps: readonly number[]): Trial[] {
  return [
    ...([0, 1] as const).map((bit) => ({
      name: 'branch',
      variant: bit,
      actions: 2,
      inWorld: { firstBit: bit },
    })),
    { name: 'donor', actions: 2, swapsPacket: true },
    ...clamps.map((probe) => ({
      name: 'clamp',
      variant: probe,
      budget: RECOVERY_BUDGET,
      inWorld: { firstProbe: probe },
    })),
    { name: 'shuffle', inWorld: { shuffled: true } },
    { name: 'source', changesSource: true },
    ...range(PROBE_BUDGET).map((probes) => ({
      name: 'forcedHalt',
      variant: probes,
      inWorld: { haltAfter: probes },
    })),
  ]
}
