// The dynamics model: the change in moisture as a linear function of the readings, fitted by online least squares.
import { clampToUnit, dot } from '../shared/maths.ts'
import { type Action, type Bed, type Readings, shadeAfter, valveAfter } from './actions.ts'
import { DRIFT_VARIANCE, HEAT, PRIOR, PRIOR_VARIANCE, TARGET } from './constants.ts'

export interface Model {
  /** In the order of `PRIOR`. */
  readonly coefficients: readonly number[]
  readonly covariance: readonly (readonly number[])[]
  /** How many it has learned from. */
  readonly transitions: number
}

export function priorModel(): Model {
  const coefficients = Object.values(PRIOR)
  const covariance = coefficients.map((_, row) =>
    coefficients.map((_, column) => (row === column ? PRIOR_VARIANCE : 0)),
  )
  return { coefficients, covariance, transitions: 0 }
}

/** The next state, under the weather of `now`: the model has no forecast, so it takes the weather to last. */
export function predict(model: Model, bed: Bed, action: Action, now: Readings): Bed {
  const valve = valveAfter(bed.valve, action)
  const shade = shadeAfter(bed.shade, action)
  const change = dot(model.coefficients, features(bed.moisture, valve, shade, action, now))
  return { moisture: clampToUnit(bed.moisture + change), valve, shade }
}

/** One step of recursive least squares. The covariance then grows a little, so that the fit can follow a change. */
export function learn(model: Model, before: Readings, action: Action, after: Readings): Model {
  // A reading at either end of the scale does not show how large the change was.
  if (after.moisture === 0 || after.moisture === 1) return model
  const inputs = features(before.moisture, after.valve, after.shade, action, before)
  const error = after.moisture - before.moisture - dot(model.coefficients, inputs)
  const direction = model.covariance.map((row) => dot(row, inputs))
  const errorVariance = 1 + dot(inputs, direction)
  return {
    coefficients: model.coefficients.map((value, row) => value + (direction[row]! * error) / errorVariance),
    covariance: model.covariance.map((values, row) =>
      values.map((value, column) => {
        const explained = (direction[row]! * direction[column]!) / errorVariance
        return value - explained + (row === column ? DRIFT_VARIANCE : 0)
      }),
    ),
    transitions: model.transitions + 1,
  }
}

/** In the order of `PRIOR`. Without weather sensors the model assumes a dry day of average heat. */
function features(moisture: number, valve: number, shade: number, action: Action, now: Readings): number[] {
  const heat = now.heat ?? HEAT.mean
  const drain = action === 'drain' ? 1 : 0
  return [valve, now.rain ?? 0, heat * (1 - shade), heat * shade, drain, moisture - TARGET, 1]
}
