// The curriculum's rules for mutation, novelty and the choice of donors. Nothing here acts or records.

import type { EventName, Random } from 'antelog'
import { dot } from '../shared/maths.ts'
import { CURRICULUM, ROOMS } from './constants.ts'
import type { Palette } from './knowledge.ts'
import { type Recipe, TRIAL_ROOM_SEED } from './rooms.ts'

/** For each of the panel's three learners, its success and its share of the action budget. */
export type Profile = number[]

/** An admitted room with its palette, each with its id in its lineage. */
export interface Niche {
  room: EventName
  recipe: Recipe
  paletteId: EventName
  palette: Palette
  /** The founder room never meets the panel, and so has none. */
  profile?: Profile
}

export const FOUNDER_RECIPE: Recipe = {
  roomSeed: TRIAL_ROOM_SEED,
  passages: 2,
  wiring: 'near',
  paint: 'stable',
  obstacleDensity: ROOMS.obstacleDensity,
}

/** A child has a new room seed, and each of its other genes may take another value. */
export function mutate(parent: Recipe, random: Random): Recipe {
  function inherit<Value>(value: Value, choices: readonly Value[]): Value {
    return random.chance(CURRICULUM.mutationChance)
      ? random.pick(choices.filter((other) => other !== value))
      : value
  }
  return {
    roomSeed: random.int(CURRICULUM.roomSeeds),
    passages: inherit(parent.passages, ROOMS.passages),
    wiring: inherit(parent.wiring, ['near', 'cyclic']),
    paint: inherit(parent.paint, ['stable', 'shuffled']),
    obstacleDensity: inherit(parent.obstacleDensity, CURRICULUM.obstacleDensities),
  }
}

/** The distance to the nearest admitted profile. */
export function noveltyOf(profile: Profile, niches: readonly Niche[]): number {
  return Math.min(...niches.map((niche) => profileDistance(profile, niche)))
}

/** Niches whose palettes differ from the resident's and from each other, the most alike profile first. */
export function rankDonors(profile: Profile, resident: Niche, niches: readonly Niche[]): Niche[] {
  const ranked = niches.toSorted(
    (one, other) => profileDistance(profile, one) - profileDistance(profile, other),
  )
  const donors: Niche[] = []
  for (const niche of ranked)
    if (![resident, ...donors].some(({ palette }) => isSamePalette(palette, niche.palette)))
      donors.push(niche)
  return donors.slice(0, CURRICULUM.donors)
}

/** Euclidean. A niche with no profile is as far away as a profile can be. */
function profileDistance(profile: Profile, niche: Niche): number {
  const gaps = profile.map((value, index) => (niche.profile ? value - niche.profile[index]! : 1))
  return Math.sqrt(dot(gaps, gaps))
}

function isSamePalette(one: Palette, other: Palette): boolean {
  return ROOMS.paints.every((paint) => JSON.stringify(one[paint]) === JSON.stringify(other[paint]))
}
