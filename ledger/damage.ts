import { AntelogError } from '../events/errors.ts'
import type { Fault } from './batch.ts'

/** A fault of the log itself, at a line. */
export function damageAt(position: number, cause: string, rule = 1): AntelogError {
  return new AntelogError(rule === 1 ? 'damaged' : 'rule-broken', `position ${position}: ${cause}`, {
    position,
    rule,
  })
}

export function errorOfFault({ position, code, cause }: Fault): AntelogError {
  return code === 'damaged'
    ? damageAt(position, cause)
    : new AntelogError(code, `position ${position}: ${cause}`, { position })
}
