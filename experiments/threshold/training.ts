import { type EventName, range, type StudyRun } from 'antelog'
import type { Arm } from './arms.ts'
import { TRAINING } from './constants.ts'
import { weightsOf } from './controller.ts'
import { createLearner, type Learner } from './learner.ts'
import type { Params } from './params.ts'
import { WORLD_COUNT } from './task.ts'

export type ThresholdRun = StudyRun<Arm, '', Params>

interface Restart {
  readonly number: number
  readonly learner: Learner
  steps: number
  trainingReturn: number
  checkpoint?: EventName
}

/** Trains restarts side by side, drops those with the lowest training return, and outputs the last one's weights. */
export function train(run: ThresholdRun): void {
  const { restarts, rounds } = run.params
  let running: Restart[] = range(restarts).map((number) => ({
    number,
    learner: createLearner(run.arm, run.random.stream('restart', number)),
    steps: 0,
    trainingReturn: 0,
  }))
  for (const { until, keep } of rounds) {
    for (const restart of running) advance(run, restart, until)
    const ranked = running.toSorted((left, right) => right.trainingReturn - left.trainingReturn)
    for (const { checkpoint, trainingReturn } of ranked.slice(keep))
      run.reject(checkpoint!, { evidence: { trainingReturn }, reason: `not among the best ${keep}` })
    running = ranked.slice(0, keep)
  }
  const { number, learner, checkpoint, trainingReturn } = running[0]!
  const weights = weightsOf(learner.controller)
  run.promote(checkpoint!, { evidence: { trainingReturn } })
  run.metric({ restart: number, trainingReturn, parameters: weights.length })
  run.output('weights', weights)
}

function advance(run: ThresholdRun, restart: Restart, until: number): void {
  const lastStep = run.params.rounds.at(-1)!.until
  while (restart.steps < until) {
    const steps = Math.min(TRAINING.reportSteps, until - restart.steps)
    run.charge({ optimizerSteps: steps, rehearsedEpisodes: steps * TRAINING.treesPerStep * WORLD_COUNT })
    let total = 0
    for (let step = 0; step < steps; step++) total += restart.learner.step(++restart.steps / lastStep)
    restart.trainingReturn = total / steps
    run.metric({ [`return.restart${restart.number}`]: restart.trainingReturn }, { step: restart.steps })
  }
  restart.checkpoint = run.candidate(
    { restart: restart.number, step: until, weights: weightsOf(restart.learner.controller) },
    { parents: restart.checkpoint ? [restart.checkpoint] : [] },
  )
}
