// The schedule that every arm follows.
import { CALIBRATION, MISSION_TICKS, PHASE_TICKS, SITES } from './constants.ts'
import type { FieldHandle, Orders, Report, SampleName } from './field.ts'
import type { Learner } from './learner.ts'
import { type Observation, policyAction } from './policy.ts'

export async function runMission(world: FieldHandle, learner: Learner): Promise<void> {
  const buy = (sample: SampleName): Promise<Observation[]> =>
    world.probe({ sample }, { reserve: { probes: CALIBRATION.observations[sample] * SITES.length } })
  let ready: Report['ready']

  for (let tick = 0; tick < MISSION_TICKS; tick++) {
    const sinceCalibration = tick % CALIBRATION.everyTicks
    if (sinceCalibration === 0) {
      const proposal = learner.propose(await buy('fitting'), tick)
      proposal.decide(await buy('promotion'))
    }

    const leaving = sinceCalibration < CALIBRATION.lostTicks ? [] : (ready ?? [])
    const send: Orders['send'] = leaving.map(([forager, ...cues]) => [
      forager,
      policyAction(learner.policy(), cues),
    ])
    const report = await world.act({ send })
    if (!report.paused) ready = report.ready

    // This comes before the next phase's first calibration. The learner is not told of it.
    const endsPhase = (tick + 1) % PHASE_TICKS === 0
    if (endsPhase) await world.probe({ evaluate: learner.policy() }, { reserve: { probes: 0 } })
  }
}
