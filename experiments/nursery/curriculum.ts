// The challenge generator. It sets the climates; the controller inside it still has only its readings.
import { type EventName, range, type StudyRun } from 'antelog'
import { isViable } from './actions.ts'
import {
  type Challenge,
  challengeWorld,
  FOUNDING_CHALLENGE,
  GATE_CASES,
  REPORTING_CASES,
} from './challenge-cases.ts'
import { compareCapabilities, rankByDifficulty } from './challenge-rules.ts'
import { CHALLENGE, MUTATION_SPREAD, SEASON_STEPS } from './constants.ts'
import { tend } from './controller.ts'
import { CONTROLS } from './controls.ts'
import { type Model, priorModel } from './model.ts'
import { varyClimate } from './physics.ts'

type Run = StudyRun<'ungated' | 'gated'>

interface Trial {
  readonly viability: number
  readonly model: Model
}

interface Environment {
  readonly id: EventName
  readonly challenge: Challenge
}

interface Incumbent {
  readonly id: EventName
  readonly model: Model
  /** Its viability on each of the gate's cases, where there is a gate. */
  readonly gateScores: readonly number[]
}

export async function runCurriculum(run: Run): Promise<void> {
  let environment: Environment = {
    id: run.candidate(FOUNDING_CHALLENGE, { lineage: 'environment' }),
    challenge: FOUNDING_CHALLENGE,
  }
  const { model } = await attempt(run, 'found', 0, FOUNDING_CHALLENGE, priorModel())
  const before = await score(run, 'report-before', 0, REPORTING_CASES, model)
  let incumbent: Incumbent = {
    id: run.candidate(model, { lineage: run.arm }),
    model,
    gateScores: run.arm === 'gated' ? await score(run, 'gate', 0, GATE_CASES, model) : [],
  }

  let [proposed, inherited] = [0, 0]
  for (const generation of range(CHALLENGE.generations, 1)) {
    const selected = await selectEnvironment(run, generation, environment, incumbent.model)
    if (!selected) continue
    environment = selected.environment
    const heir = await propose(run, generation, selected.model, incumbent)
    proposed++
    if (heir !== incumbent) inherited++
    incumbent = heir
  }

  const after = await score(run, 'report-after', CHALLENGE.generations, REPORTING_CASES, incumbent.model)
  run.metric({ ...compareCapabilities(before, after), proposed, inherited })
  run.output('final', { model: incumbent.model, candidate: incumbent.id, environment: environment.id })
}

/** Every mutation is tried from the same model. Only the selected one's learning is returned. */
async function selectEnvironment(
  run: Run,
  generation: number,
  parent: Environment,
  model: Model,
): Promise<{ environment: Environment; model: Model } | undefined> {
  const children: (Trial & { environment: Environment })[] = []
  for (const mutation of range(CHALLENGE.mutations, 1)) {
    const random = run.random.stream('mutation', generation, mutation)
    const challenge = {
      name: `mutation-${generation}-${mutation}`,
      before: varyClimate(parent.challenge.before, MUTATION_SPREAD, random),
      after: varyClimate(parent.challenge.after, MUTATION_SPREAD, random),
    }
    const id = run.candidate(challenge, { lineage: 'environment', parents: [parent.id] })
    children.push({
      environment: { id, challenge },
      ...(await attempt(run, 'select', generation, challenge, model)),
    })
  }

  const ranks = rankByDifficulty(children.map((child) => child.viability))
  const decisions = children.map(({ environment, viability }, index) =>
    run.judge(environment.id, [run.metric({ trialViability: viability, rank: ranks[index] })]),
  )
  return children.find((_, index) => decisions[index]!.promoted)
}

/** Returns the incumbent after the decision. */
async function propose(run: Run, generation: number, model: Model, incumbent: Incumbent): Promise<Incumbent> {
  const id = run.candidate(model, { lineage: run.arm, parents: [incumbent.id] })
  if (run.arm === 'ungated') {
    run.promote(id, { reason: 'learned in the selected environment' })
    return { id, model, gateScores: [] }
  }
  const gateScores = await score(run, 'gate', generation, GATE_CASES, model)
  const evidence = GATE_CASES.map(({ name }, index) =>
    run.metric({ gateCase: name, loss: incumbent.gateScores[index]! - gateScores[index]! }),
  )
  return run.judge(id, evidence).promoted ? { id, model, gateScores } : incumbent
}

type Stage = 'found' | 'select' | 'gate' | 'report-before' | 'report-after'

async function score(
  run: Run,
  stage: Stage,
  generation: number,
  cases: readonly Challenge[],
  model: Model,
): Promise<number[]> {
  const scores: number[] = []
  for (const challenge of cases)
    scores.push((await attempt(run, stage, generation, challenge, model)).viability)
  return scores
}

/** One season. Gate and reporting cases freeze the model, so they measure what was inherited. */
async function attempt(
  run: Run,
  stage: Stage,
  generation: number,
  challenge: Challenge,
  model: Model,
): Promise<Trial> {
  const control = { ...CONTROLS['no-archive'], learns: stage === 'found' || stage === 'select' }
  const labels = { stage, generation, case: challenge.name, exposed: true }
  const { value: tended } = await run.episode(labels, () =>
    tend(run, run.world(challengeWorld, { args: challenge }), control, { model, archive: [] }),
  )
  if (!tended) throw new Error(`the budget ran out in the case ${challenge.name}`)
  // From the readings: no gate may cite the evaluator's report.
  const viableSteps = tended.transitions.filter(({ after }) => isViable(after.moisture)).length
  return { viability: viableSteps / SEASON_STEPS, model: tended.model }
}
