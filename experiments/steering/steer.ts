// What every strategy shares: calibration, the proposal solver and the preservation guard.
import type { Cost } from 'antelog'
import { IN_PLACE, STRATEGIES, type Strategy } from './alignment.ts'
import type { CanvasHandle } from './canvas.ts'
import { BUDGET, GUARD, PROBES, SOLVER } from './constants.ts'
import type { Amounts } from './control.ts'
import { type Image, type Patch, withPatch } from './image.ts'
import { createModel, type Model, measureResponse, type Response } from './model.ts'
import { declareTask, type Errors, measure, meetsGuard } from './task.ts'

/** An edit stays only if it brought the target nearer and kept the outside within its limit. */
export const PRESERVATION_GATE = `targetGain > 0 and measuredOutsideError <= ${GUARD.outsideError}`

export type Measurement = Readonly<
  Record<'targetGain' | 'measuredTargetError' | 'measuredOutsideError', number>
>

/** Where a trial reports what the canvas does not see. */
export interface Journal {
  charge(cost: Cost): void
  decide(edit: Amounts, measurement: Measurement, isKept: boolean): void
}

interface Proposal {
  readonly edit: Amounts
  readonly predicted: Errors
}

const COMMAND = { reserve: { commands: 1 } }
const PROPOSAL = { reserve: { commands: 1, proposals: 1 } }

async function calibrate(canvas: CanvasHandle, image: Image): Promise<Response> {
  const patches: Patch[] = []
  for (const edit of PROBES) {
    const { patch } = await canvas.probe({ edit }, COMMAND)
    patches.push(patch!)
    await canvas.act({ undo: true }, COMMAND)
  }
  return measureResponse(image, patches)
}

/** The solution times `trust`, shrunk until it is predicted to preserve the outside. Nothing, if no gain is left. */
function propose(model: Model, present: Errors, trust: number): Proposal | undefined {
  const [first, second] = model.solve(IN_PLACE)
  for (let attempt = 0, scale = trust; attempt < SOLVER.shrinkAttempts; attempt++, scale *= SOLVER.shrink) {
    const edit: Amounts = [first * scale, second * scale]
    const predicted = model.predict(IN_PLACE, edit)
    if (predicted.outsideError > GUARD.outsideError * SOLVER.guardMargin) continue
    return present.targetError - predicted.targetError >= SOLVER.leastGain ? { edit, predicted } : undefined
  }
  return undefined
}

/** Runs one trial, and returns the image that it leaves. */
export async function steer(canvas: CanvasHandle, strategy: Strategy, journal: Journal): Promise<Image> {
  const task = declareTask(await canvas.observe())
  let image = task.original
  let response = await calibrate(canvas, image)

  const search = { predictedValues: 0 }
  const { position, positions } = STRATEGIES[strategy]((stride) =>
    createModel(task, image, response, stride, search),
  )
  journal.charge({ ...search, positions })
  if (position.x !== 0 || position.y !== 0) {
    await canvas.act({ move: position }, COMMAND)
    response = await calibrate(canvas, image)
  }

  let errors = measure(task, image)
  let trust = 1
  for (let proposals = 0; proposals < BUDGET.proposals && !meetsGuard(errors); proposals++) {
    const meter = { predictedValues: 0 }
    const proposal = propose(createModel(task, image, response, 1, meter), errors, trust)
    journal.charge(meter)
    if (!proposal) break

    const { patch } = await canvas.act(proposal, PROPOSAL)
    const edited = withPatch(image, patch!)
    const measured = measure(task, edited)
    const targetGain = errors.targetError - measured.targetError
    const isKept = targetGain > 0 && measured.outsideError <= GUARD.outsideError
    const measurement = {
      targetGain,
      measuredTargetError: measured.targetError,
      measuredOutsideError: measured.outsideError,
    }
    journal.decide(proposal.edit, measurement, isKept)

    if (isKept) [image, errors] = [edited, measured]
    else await canvas.act({ undo: true }, COMMAND)
    trust = isKept ? 1 : trust / 2
  }
  return image
}
