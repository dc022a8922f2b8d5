// Training: three rooms of one gate each, whose measured timings make the palette.
import type { StudyRun } from 'antelog'
import { ROOMS, TRIAL_CAP } from './constants.ts'
import type { Palette } from './knowledge.ts'
import { attemptRoom } from './learner.ts'
import { KINDS, type Recipe } from './rooms.ts'
import { gatedRoom } from './world.ts'

export async function trainPalette(run: StudyRun<string, string, unknown>): Promise<Palette> {
  const palette: Palette = {}
  for (const [lesson, kind] of KINDS.entries()) {
    // Trial and curriculum rooms have room seeds from 0 up, so none of them is a training room.
    const roomSeed = -1 - lesson
    const { obstacleDensity } = ROOMS
    const args: Recipe = { roomSeed, passages: 1, kind, wiring: 'near', paint: 'stable', obstacleDensity }
    const attempt = await run.episode(
      { role: 'training', lesson },
      () => attemptRoom(run, run.world(gatedRoom, { args }), 'afresh', {}),
      { cap: TRIAL_CAP },
    )
    Object.assign(palette, attempt.value?.palette)
  }
  return palette
}
