import { types } from 'node:util'
import { elementTypeOf, packArray } from './arrays.ts'
import { AntelogError, type ErrorCode } from './errors.ts'
import { type Hash, sha256 } from './hash.ts'
import { keyOrderOf } from './key-order.ts'
import { formatBytes, LIMITS } from './limits.ts'
import { type BlobValue, type DigestValue, MARK, type Marked, type TypedArray } from './marks.ts'
import { formatPath } from './path.ts'

/** Collects the blobs and digests that a value refers to, by hash. */
export type Attachments = Map<Hash, BlobValue | DigestValue>

/** Thrown inside the encoder. It gathers its path while the stack unwinds, so success pays nothing for it. */
class Unencodable {
  readonly path: (string | number)[] = []
  readonly holders: object[] = []
  constructor(
    readonly cause: string,
    readonly code: ErrorCode = 'bad-value',
  ) {}
}

const TOO_DEEP = `is nested more than ${LIMITS.nesting} levels deep`

/** A value as RFC 8785 JSON, with tags for what JSON cannot hold. */
export function encodeValue(value: unknown, attachments?: Attachments): string {
  try {
    return encode(value, 0, attachments)
  } catch (error) {
    throw error instanceof Unencodable ? explain(error) : error
  }
}

function explain({ path, holders, cause, code }: Unencodable): AntelogError {
  const repeated = cause === TOO_DEEP ? holders.findIndex((one, at) => holders.indexOf(one) < at) : -1
  const field = formatPath(repeated < 0 ? path : path.slice(0, repeated))
  const reason = repeated < 0 ? cause : 'refers back to an object that holds it (a cycle)'
  return new AntelogError(repeated < 0 ? code : 'bad-value', `${field || 'the value'} ${reason}`, { field })
}

function encode(value: unknown, depth: number, attachments: Attachments | undefined): string {
  switch (typeof value) {
    case 'number':
      if (value === 0) return Object.is(value, -0) ? '{"$num":"-0"}' : '0'
      return Number.isFinite(value) ? `${value}` : `{"$num":"${value}"}`
    case 'string':
      if (!value.isWellFormed()) throw new Unencodable('holds a lone surrogate, which is not valid Unicode')
      return JSON.stringify(value)
    case 'boolean':
      return value ? 'true' : 'false'
    case 'bigint':
      return `{"$int":"${value}"}`
    case 'undefined':
      return 'null'
    case 'object':
      if (value === null) return 'null'
      if (depth >= LIMITS.nesting) throw new Unencodable(TOO_DEEP, 'over-limit')
      if (Array.isArray(value)) return encodeList(value, depth, attachments)
      if (MARK in value) return encodeMarked(value as Marked, depth, attachments)
      if (Object.getPrototypeOf(value) === Object.prototype) return encodeFields(value, depth, attachments)
      return encodeInstance(value, depth, attachments)
    default:
      throw new Unencodable(`is a ${typeof value}, which cannot be recorded`)
  }
}

function encodeList(list: readonly unknown[], depth: number, attachments: Attachments | undefined): string {
  let text = '['
  let index = 0
  try {
    for (; index < list.length && text.length <= LIMITS.eventBytes; index++) {
      if (index > 0) text += ','
      text += encode(list[index], depth + 1, attachments)
    }
  } catch (error) {
    throw within(error, list, index)
  }
  return withinLimit(`${text}]`)
}

function encodeFields(object: object, depth: number, attachments: Attachments | undefined): string {
  const given = Object.keys(object)
  if (given.length === 0) return '{}'
  const order = keyOrderOf(given)
  if (!order) throw new Unencodable('has a key with a lone surrogate, which is not valid Unicode')
  const { keys, labels } = order
  let text = '{'
  let index = 0
  try {
    for (; index < keys.length && text.length <= LIMITS.eventBytes; index++) {
      const field = (object as Record<string, unknown>)[keys[index]!]
      if (field === undefined) continue
      if (text.length > 1) text += ','
      text += labels[index] + encode(field, depth + 1, attachments)
    }
  } catch (error) {
    throw within(error, object, keys[index]!)
  }
  return withinLimit(`${text}}`)
}

function encodeInstance(object: object, depth: number, attachments: Attachments | undefined): string {
  if (ArrayBuffer.isView(object) && elementTypeOf(object)) {
    return encodeArray(object as TypedArray, [(object as TypedArray).length])
  }
  if ('toJSON' in object && typeof object.toJSON === 'function') {
    return encode(object.toJSON(), depth + 1, attachments)
  }
  if (types.isNativeError(object))
    return encode({ name: object.name, message: object.message }, depth, attachments)
  // Maps, sets, promises and the like keep their content out of their fields: `{}` would lose it silently.
  const kind = Object.prototype.toString.call(object).slice('[object '.length, -1)
  if (kind === 'Object') return encodeFields(object, depth, attachments)
  throw new Unencodable(`is a ${kind}, which cannot be recorded: turn it into an array or a plain object`)
}

function encodeMarked(value: Marked, depth: number, attachments: Attachments | undefined): string {
  if (value[MARK] === 'shaped') return encodeArray(value.data, value.shape)
  if (value[MARK] === 'blob') {
    const hash = value.hash ?? hashBlob(value.bytes())
    attachments?.set(hash, value)
    return `{"$blob":"${hash}"}`
  }
  const hash = value.hash ?? sha256(encode(value.value, depth + 1, undefined))
  attachments?.set(hash, value)
  return `{"$digest":"${hash}"}`
}

function hashBlob(bytes: Uint8Array): Hash {
  if (bytes.length <= LIMITS.blobBytes) return sha256(bytes)
  throw new Unencodable(
    `is larger than the ${formatBytes(LIMITS.blobBytes)} that a blob may hold`,
    'over-limit',
  )
}

function encodeArray(array: TypedArray, shape: readonly number[]): string {
  if (array.byteLength > LIMITS.eventBytes) throw tooLarge()
  const packed = packArray(array, shape)
  if (!packed)
    throw new Unencodable(`has the shape [${shape}], which does not fit its ${array.length} elements`)
  return `{"$array":${JSON.stringify(packed)}}`
}

function within(error: unknown, holder: object, key: string | number): unknown {
  if (error instanceof Unencodable) {
    error.path.unshift(key)
    error.holders.unshift(holder)
  }
  return error
}

function withinLimit(text: string): string {
  if (text.length > LIMITS.eventBytes) throw tooLarge()
  return text
}

function tooLarge(): Unencodable {
  const limit = formatBytes(LIMITS.eventBytes)
  return new Unencodable(
    `is larger than the ${limit} that an event may hold: record it as a blob()`,
    'over-limit',
  )
}
