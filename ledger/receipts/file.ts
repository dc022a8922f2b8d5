import { isBase64 } from '../../events/base64.ts'
import { AntelogError, messageOf } from '../../events/errors.ts'
import { formatBytes, LIMITS } from '../../events/limits.ts'

export interface ReceiptFile {
  /** A C2SP signed note. */
  readonly checkpoint: string
  /** The C2SP verifier key of the checkpoint's signer. */
  readonly key: string
  /** In the log's order, from position 0. */
  readonly events: readonly ProvedLine[]
}

export interface ProvedLine {
  readonly index: number
  readonly line: string
  /** The RFC 6962 inclusion path, in base64. */
  readonly path: readonly string[]
}

const LONGEST_PATH = 53

/** Checks the form of a receipt file, given as its text or as parsed JSON. */
export function parseReceipt(given: unknown): ReceiptFile {
  const { checkpoint, key, events } = exactly(['checkpoint', 'events', 'key'], jsonOf(given), 'it')
  if (typeof checkpoint !== 'string' || typeof key !== 'string')
    throw malformed('its checkpoint and its key must be text')
  if (!Array.isArray(events) || events.length === 0 || events.length > LIMITS.receiptEvents)
    throw malformed(`it must list from 1 to ${LIMITS.receiptEvents} events`)
  return { checkpoint, key, events: events.map(parseProvedLine) }
}

export function malformed(cause: string): AntelogError {
  return new AntelogError('bad-input', `this is not a whole receipt file: ${cause}. Ask for it again`)
}

function jsonOf(given: unknown): unknown {
  if (typeof given !== 'string') return given
  if (given.length > LIMITS.receiptBytes)
    throw new AntelogError('over-limit', `a receipt file is at most ${formatBytes(LIMITS.receiptBytes)}`)
  try {
    return JSON.parse(given.trim())
  } catch (error) {
    throw malformed(`it is cut short, or is not JSON (${messageOf(error)})`)
  }
}

function parseProvedLine(given: unknown, at: number): ProvedLine {
  const { index, line, path } = exactly(['index', 'line', 'path'], given, `events[${at}]`)
  if (typeof index !== 'number' || typeof line !== 'string' || !line.isWellFormed())
    throw malformed(`events[${at}] must have a number for its index, and text for its line`)
  if (!Array.isArray(path) || path.length > LONGEST_PATH || !path.every((hash) => isBase64(hash, 32)))
    throw malformed(`events[${at}].path must be a list of hashes in base64`)
  return { index, line, path }
}

function exactly(names: readonly string[], value: unknown, what: string): Record<string, unknown> {
  if (typeof value === 'object' && value !== null && Object.keys(value).sort().join() === names.join())
    return value as Record<string, unknown>
  throw malformed(`${what} must have just the fields ${names.join(', ')}`)
}
