import { pow } from 'antelog'
import type { Matrix } from './layers.ts'

const MEAN_MEMORY = 0.9
const SQUARE_MEMORY = 0.99
const SMALLEST_SCALE = 1e-10

/** Adam with decoupled weight decay. Each call moves the weights up their slopes, and clears those. */
export function adam(matrices: readonly Matrix[]): (rate: number, decay: number) => void {
  const moments = matrices.map((matrix) => ({
    ...matrix,
    means: new Float64Array(matrix.weights.length),
    squares: new Float64Array(matrix.weights.length),
  }))
  let steps = 0
  return (rate, decay) => {
    steps++
    // Both moments start at 0, so they hold only this share of their true size.
    const meanShare = 1 - pow(MEAN_MEMORY, steps)
    const squareShare = 1 - pow(SQUARE_MEMORY, steps)
    for (const { weights, slopes, means, squares } of moments) {
      for (let at = 0; at < weights.length; at++) {
        const slope = slopes[at]!
        means[at] = MEAN_MEMORY * means[at]! + (1 - MEAN_MEMORY) * slope
        squares[at] = SQUARE_MEMORY * squares[at]! + (1 - SQUARE_MEMORY) * slope * slope
        const scale = Math.sqrt(squares[at]! / squareShare) + SMALLEST_SCALE
        const direction = means[at]! / meanShare / scale
        weights[at]! += rate * (direction - decay * weights[at]!)
      }
      slopes.fill(0)
    }
  }
}
