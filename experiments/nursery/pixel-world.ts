// A season seen only through the camera.
import type { World, WorldContext } from 'antelog'
import type { Action } from './actions.ts'
import { CHANGED, FAMILIAR, photograph } from './camera.ts'
import { type Frame, packFrame } from './frames.ts'
import { startSeason } from './season.ts'
import { recordLayout, recordTruth, seasonOfSeed } from './world.ts'

/** All that the pixel learner is given. */
export interface Sight {
  readonly frame: Frame
  readonly reward: number
  readonly first: boolean
  readonly last: boolean
}

export function pixelWorld(context: WorldContext): World<Action, Sight, never, never, Sight> {
  // All training is on one seed, so each of its seasons draws from that seed's stream for the episode.
  const season = context.phase === 'train' ? startSeason(context.random) : seasonOfSeed(context.seed)
  const appearance = context.condition === 'changed' ? CHANGED : FAMILIAR
  recordLayout(context, season)

  function look(): Sight {
    const frame = packFrame(photograph(season.read(), appearance))
    return { frame, reward: season.reward(), first: season.beds.length === 1, last: season.isOver() }
  }

  return {
    observe: look,
    step(action) {
      season.step(action)
      return look()
    },
    close() {
      recordTruth(context, season)
      context.metric(season.report())
    },
  }
}
