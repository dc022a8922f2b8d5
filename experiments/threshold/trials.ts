import { range } from 'antelog'
import type { Arm } from './arms.ts'
import { BITS, PROBE_BUDGET, RECOVERY_BUDGET } from './task.ts'
import type { Intervention } from './world.ts'

/** A block of 16 episodes, one for each threshold. */
export interface Trial {
  readonly name: string
  readonly variant?: number
  readonly budget?: number
  /** The episode is left unfinished after this many actions. */
  readonly actions?: number
  readonly inWorld?: Intervention
  /** After the first probe, the packet is replaced by the one that the other answer would have left. */
  readonly swapsPacket?: boolean
  /** The policy is shown the source with every bit flipped. */
  readonly changesSource?: boolean
}

export function ordinaryTrial(arm: Arm): Trial {
  return { name: 'ordinary', inWorld: arm === 'shuffled' ? { shuffled: true } : {} }
}

/** The two branch interventions, and the protocol's five required ones. None counts towards an ordinary score. */
export function interventions(clamps: readonly number[]): Trial[] {
  return [
    ...BITS.map((bit) => ({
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
