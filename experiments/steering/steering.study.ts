import { defineStudy, range, type WorldContext } from 'antelog'
import { type Canvas, openCanvas } from './canvas.ts'
import { CONDITIONS, type Condition } from './control.ts'
import { drawScene } from './procedural-scene.ts'
import { steer } from './steer.ts'
import { PRESERVES_OUTSIDE, recordInto, SHARED_LIMITS, SHARED_PLAN } from './trial.ts'

function proceduralCanvas(context: WorldContext<Condition>): Canvas {
  return openCanvas(drawScene(context.random.stream('scene')), context)
}

export default defineStudy({
  ...SHARED_PLAN,
  name: 'steering',
  title: 'Image steering with a movable control',
  world: 'procedural-canvas',
  arms: ['coarse', 'exhaustive', 'fixed'],
  conditions: CONDITIONS,
  seeds: range(12, 1000),
  claims: {
    movingHelps: {
      says: 'The coarse search succeeds more often than a control that stays in place.',
      test: 'lower(success[arm=coarse] - success[arm=fixed] by seed) > 0',
    },
    coarseIsCheaper: {
      says: 'The coarse search predicts fewer values than the exhaustive one.',
      test: 'upper(spent.predictedValues[arm=coarse] - spent.predictedValues[arm=exhaustive] by seed) < 0',
    },
    coarseKeepsUp: {
      says: 'Its success rate is less than 10 points below that of the exhaustive search.',
      test: 'lower(success[arm=coarse] - success[arm=exhaustive] by seed) > -0.10',
    },
    preservesOutside: PRESERVES_OUTSIDE,
  },
  limits: [
    ...SHARED_LIMITS,
    'The original checks its exhaustive search against its version 0.8. That source is not available here.',
  ],
  quick: { seeds: { development: range(2) }, heldOut: [] },
  worlds: { proceduralCanvas },

  async run(run) {
    await steer(run.world(proceduralCanvas), run.arm, recordInto(run))
  },
})
