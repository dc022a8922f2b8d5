import { AntelogError } from '../events/errors.ts'
import { formatEventName } from '../events/names.ts'
import type { Fault, Piece } from './batch.ts'

/** A fault of the log itself, at a line. */
export function damageAt(position: number, cause: string, rule = 1): AntelogError {
  return new AntelogError(rule === 1 ? 'damaged' : 'rule-broken', `position ${position}: ${cause}`, {
    position,
    rule,
  })
}

/** An event that is sealed, and breaks one of the numbered rules. */
export function breachAt(piece: Piece, index: number, rule: number, cause: string): AntelogError {
  const [position, event] = [piece.position + index, formatEventName(piece.stream, piece.rev + index)]
  return new AntelogError('rule-broken', `position ${position}: ${event} breaks rule ${rule}: ${cause}`, {
    position,
    event,
    rule,
  })
}

export function errorOfFault({ position, code, cause }: Fault): AntelogError {
  return code === 'damaged'
    ? damageAt(position, cause)
    : new AntelogError(code, `position ${position}: ${cause}`, { position })
}
