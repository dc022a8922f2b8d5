import { pow, type Random, range } from 'antelog'
import { clampToUnit } from '../shared/maths.ts'
import { adam } from './adam.ts'
import { type Arm, CONTROLLERS } from './arms.ts'
import { EXPLORATION, type Span, TRAINING } from './constants.ts'
import type { Controller } from './controller.ts'
import { type Baselines, type Rehearsal, rehearse } from './estimator.ts'
import { drawSource, PROBE_BUDGET, RECOVERY_BUDGET, THRESHOLDS, WORLD_COUNT } from './task.ts'

export interface Learner {
  readonly controller: Controller
  /** One step of the optimizer, at `progress` from 0 to 1 through training. Returns its mean reward. */
  step(progress: number): number
}

/** One restart: fresh weights, and their optimizer. It rehearses on a simulator, and meets no scored world. */
export function createLearner(arm: Arm, random: Random): Learner {
  const controller = CONTROLLERS[arm](random.stream('weights'))
  const ascend = adam(controller.matrices)
  const baselines: Baselines = { probes: [], writes: [] }
  // Separate streams give every arm the same sources and openings, whatever else it draws.
  const [tasks, shuffles] = [random.stream('tasks'), random.stream('shuffles')]
  const draw = drawFrom(random.stream('choices'))

  return {
    controller,
    step(progress) {
      const actionSpread = anneal(EXPLORATION.actionSpread, progress)
      const symbolSpread = anneal(EXPLORATION.symbolSpread, progress)
      let total = 0
      for (let tree = 0; tree < TRAINING.treesPerStep; tree++) {
        const opening = tasks.chance(EXPLORATION.randomOpening) ? tasks.int(WORLD_COUNT) : undefined
        const rehearsal: Rehearsal = {
          source: drawSource(tasks),
          budget: PROBE_BUDGET,
          opening: controller.hasSchedule ? undefined : opening,
          standIns:
            arm === 'shuffled' ? range(RECOVERY_BUDGET).map(() => shuffles.shuffle(THRESHOLDS)) : undefined,
          actionSpread,
          symbolSpread,
          observationNoise: EXPLORATION.observationNoise,
          haltFreedom: ramp(EXPLORATION.haltRelease, progress),
          draw,
        }
        total += rehearse(controller, rehearsal, baselines)
      }
      const rate = ramp(TRAINING.warmUp, progress) * anneal(TRAINING.learningRate, progress)
      ascend(rate, anneal(TRAINING.weightDecay, progress))
      return total / TRAINING.treesPerStep
    },
  }
}

function anneal([first, last]: Span, progress: number): number {
  return first * pow(last / first, progress)
}

function ramp([first, last]: Span, progress: number): number {
  return clampToUnit((progress - first) / (last - first))
}

function drawFrom(random: Random): (chances: readonly number[]) => number {
  return (chances) => {
    let left = random.next()
    for (let choice = 0; choice < chances.length; choice++) {
      left -= chances[choice]!
      if (left < 0) return choice
    }
    return chances.length - 1
  }
}
