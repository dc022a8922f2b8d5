// It needs nothing of Node, since a receipt file is checked with it in a browser too.
import { AntelogError } from './errors.ts'
import { kindOfStream } from './names.ts'
import { type EventType, lookUpType } from './types.ts'

/** Checks that this version knows the type, and that it belongs in the stream. Throws with the cause. */
export function checkType(stream: string, type: string): EventType {
  const known = lookUpType(type)
  if (!known) throw unknownFormat(`its type is ${quoted(type)}`)
  if (known.kind === kindOfStream(stream)) return known.type
  throw new AntelogError('damaged', `a ${type} event does not belong in the stream ${quoted(stream)}`)
}

export function unknownFormat(fact: string): AntelogError {
  return new AntelogError(
    'unknown-format',
    `${fact}, which this version of Antelog does not know. Upgrade Antelog`,
  )
}

function quoted(name: string): string {
  return JSON.stringify(name.slice(0, 80))
}
