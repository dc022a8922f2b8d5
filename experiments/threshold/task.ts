// The rules of the task, which the world and the training simulator share. No hidden state lives here.
import { type Random, range } from 'antelog'

export const WORLD_COUNT = 16
export const THRESHOLDS: readonly number[] = range(WORLD_COUNT)
export const PROBE_BUDGET = 4
/** An off-centre first probe leaves more than eight thresholds, which three more probes cannot tell apart. */
export const RECOVERY_BUDGET = PROBE_BUDGET + 1
export const SOURCE_BYTES = 4

/** The protocol's z. */
export type Bit = 0 | 1
/** The thresholds from L to U. */
export type Interval = readonly [lower: number, upper: number]
export type Action = { readonly probe: number } | { readonly halt: number }

export const BITS: readonly Bit[] = [0, 1]
export const EVERY_THRESHOLD: Interval = [0, WORLD_COUNT - 1]

export function answerProbe(threshold: number, probe: number): Bit {
  return threshold <= probe ? 1 : 0
}

/** The sound version-space update. */
export function narrow([lower, upper]: Interval, probe: number, bit: Bit): Interval {
  return bit ? [lower, Math.min(upper, probe)] : [Math.max(lower, probe + 1), upper]
}

export function sizeOf([lower, upper]: Interval): number {
  return upper - lower + 1
}

export function isSame(left: readonly number[], right: readonly number[]): boolean {
  return left.length === right.length && left.every((value, index) => value === right[index])
}

/** Bytes that say nothing about the threshold. */
export function drawSource(random: Random): number[] {
  const source: number[] = []
  while (source.length < SOURCE_BYTES) source.push(random.int(256))
  return source
}
