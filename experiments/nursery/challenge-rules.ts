// The generator's two rules: which environment goes on, and what became of each capability.
import { CAPABLE_VIABILITY, CHALLENGE } from './constants.ts'

/**
 * Each environment's place among those admitted, nearest to the preferred difficulty first, and the
 * earlier of two that are equally near. Null for one that is too easy or too hard.
 */
export function rankByDifficulty(viabilities: readonly number[]): (number | null)[] {
  const distance = (index: number): number => Math.abs(viabilities[index]! - CHALLENGE.preferred)
  const admitted = [...viabilities.keys()]
    .filter((index) => viabilities[index]! >= CHALLENGE.hardest && viabilities[index]! <= CHALLENGE.easiest)
    .sort((left, right) => distance(left) - distance(right))
  return viabilities.map((_, index) => (admitted.includes(index) ? admitted.indexOf(index) + 1 : null))
}

export function compareCapabilities(
  viabilitiesBefore: readonly number[],
  viabilitiesAfter: readonly number[],
): Record<'kept' | 'lost' | 'gained' | 'absent', number> {
  const counts = { kept: 0, lost: 0, gained: 0, absent: 0 }
  for (const [index, before] of viabilitiesBefore.entries()) {
    const isCapable = viabilitiesAfter[index]! >= CAPABLE_VIABILITY
    if (before >= CAPABLE_VIABILITY) counts[isCapable ? 'kept' : 'lost']++
    else counts[isCapable ? 'gained' : 'absent']++
  }
  return counts
}
