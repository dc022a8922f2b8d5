// The lines of the protocol in docs/protocol.md. A client writes any JSON: the canonical form is made here.
import { type PackedArray, readArray } from '../../events/arrays.ts'
import { untag } from '../../events/decode.ts'
import { type Attachments, encodeValue } from '../../events/encode.ts'
import { AntelogError, messageOf, reportError } from '../../events/errors.ts'
import { LIMITS } from '../../events/limits.ts'
import { blob, digest, MARK, shaped } from '../../events/marks.ts'
import { redact } from '../../events/redact.ts'

export const PROTOCOL = 1
/** A blob crosses the pipe in base64, within one line. */
export const LINE_BYTES = 256 * 1024 * 1024

export interface Request {
  readonly call: string
  /** A line with none gets no reply, unless it is refused. */
  readonly id?: number
  readonly run?: string
  /** `file:line` in the client's code. */
  readonly site?: string
  readonly [field: string]: unknown
}

const MAY_HOLD_LONG_INTEGER = /[:,[]\s*-?\d{16}/
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g

/** The line's tags are still to be read, so that an error in one can be answered by the line's `id`. */
export function parseRequest(line: string): Request {
  let request: Partial<Request> | null
  try {
    request = JSON.parse(line)
    if (MAY_HOLD_LONG_INTEGER.test(line)) request = JSON.parse(line.replace(STRING_OR_NUMBER, tagLongInteger))
  } catch (error) {
    throw new AntelogError('bad-input', `expected one JSON object on each line: ${messageOf(error)}`)
  }
  if (typeof request?.call === 'string') return request as Request
  throw new AntelogError(
    'bad-input',
    'expected an object with a "call", such as {"call":"start","id":1,"name":"tuning"}',
  )
}

/** JSON.parse would round it, and two seeds would become one. */
function tagLongInteger(token: string): string {
  return /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `{"$int":"${token}"}` : token
}

export function mayHoldTags(line: string): boolean {
  return line.includes('"$') || line.includes('\\u0024') || MAY_HOLD_LONG_INTEGER.test(line)
}

/** Reads the log's tags, and those by which a client hands over what is to be hashed. It changes `json`. */
export function readTags(json: unknown, depth = 0): unknown {
  if (typeof json !== 'object' || json === null) return json
  if (depth > LIMITS.nesting)
    throw new AntelogError('over-limit', `a value is nested more than ${LIMITS.nesting} levels deep`)
  if (Array.isArray(json)) return json.map((element) => readTags(element, depth + 1))
  const fields = json as Record<string, unknown>
  const keys = Object.keys(fields)
  let hasEscapedKey = false
  for (const key of keys) {
    if (key.startsWith('$$')) hasEscapedKey = true
    else if (key.startsWith('$')) return keys.length === 1 ? readTag(key, fields[key], depth) : untag(json)
    if (typeof fields[key] === 'object') fields[key] = readTags(fields[key], depth + 1)
  }
  return hasEscapedKey ? Object.fromEntries(keys.map((key) => [key.replace(/^\$/, ''), fields[key]])) : fields
}

function readTag(tag: string, body: unknown, depth: number): unknown {
  if (tag === '$digestOf') return digest(readTags(body, depth + 1))
  if (tag === '$bytes' && typeof body === 'string') return blob(readBytes(body))
  if (tag === '$blob') throw new AntelogError('bad-value', 'send a blob\'s content as {"$bytes":"<base64>"}')
  const array = tag === '$array' && readArray(body as PackedArray)
  return array ? shaped(array, (body as PackedArray).shape) : untag({ [tag]: body })
}

function readBytes(base64: string): Uint8Array {
  try {
    return Uint8Array.fromBase64(base64)
  } catch {
    throw new AntelogError('bad-value', 'the tag "$bytes" is malformed: expected base64')
  }
}

/** The result is in the log's own form, and the content of each blob in it stands beside it. */
export function formatReply(id: number, result: unknown): string {
  const attachments: Attachments = new Map()
  const text = encodeValue(result, attachments)
  const blobs = [...attachments].flatMap(([hash, value]) =>
    value[MARK] === 'blob' ? [[hash, value.bytes().toBase64()]] : [],
  )
  const rest = blobs.length > 0 ? `,"blobs":${JSON.stringify(Object.fromEntries(blobs))}` : ''
  return lineOf(`{"id":${JSON.stringify(id)},"result":${text}${rest}}`)
}

export function formatRefusal(id: number | undefined, error: unknown): string {
  const { code, message, place } = reportError(error, 'bad-input')
  return lineOf(
    JSON.stringify({ id, error: { code, message: redact(message).toWellFormed(), field: place.field } }),
  )
}

/** Some readers of lines, Node's among them, also split at Unicode's separators, which JSON leaves as they are. */
function lineOf(json: string): string {
  return `${json.replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`
}
