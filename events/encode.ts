import { types } from 'node:util'
import { elementTypeOf, packArray } from './arrays.ts'
import { ByteWriter } from './byte-writer.ts'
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

/** Where a value is being written. */
interface Target {
  readonly out: ByteWriter
  /** The offset past which the value is too large. */
  readonly limit: number
  readonly attachments: Attachments | undefined
}

const [COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [44, 91, 93, 123, 125]
const TOO_DEEP = `is nested more than ${LIMITS.nesting} levels deep`

const scratch = new ByteWriter()

/** A value as RFC 8785 JSON, with tags for what JSON cannot hold. */
export function encodeValue(value: unknown, attachments?: Attachments): string {
  // A getter or a `toJSON` may encode a value of its own meanwhile, so each call writes after the last.
  const start = scratch.end
  try {
    writeValue(scratch, value, attachments)
    return scratch.buffer.toString('utf8', start, scratch.end)
  } finally {
    scratch.truncate(start)
  }
}

/** The same, added to `out`. After an error, a part of the value may be there. */
export function writeValue(out: ByteWriter, value: unknown, attachments?: Attachments): void {
  try {
    write(value, 0, { out, limit: out.end + LIMITS.eventBytes, attachments })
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

function write(value: unknown, depth: number, target: Target): void {
  const { out } = target
  if (typeof value === 'number') {
    if (Object.is(value, -0)) out.ascii('{"$num":"-0"}')
    else if (Number.isFinite(value)) out.number(value)
    else out.ascii(`{"$num":"${value}"}`)
  } else if (typeof value === 'string') {
    if (value.length > LIMITS.eventBytes) throw tooLarge()
    if (!out.quoted(value)) throw new Unencodable('holds a lone surrogate, which is not valid Unicode')
  } else if (value === null || value === undefined) out.ascii('null')
  else if (typeof value === 'object') {
    if (depth >= LIMITS.nesting) throw new Unencodable(TOO_DEEP, 'over-limit')
    if (Array.isArray(value)) writeList(value, depth, target)
    else if (MARK in value) writeMarked(value as Marked, depth, target)
    else if (Object.getPrototypeOf(value) === Object.prototype) writeFields(value, depth, target)
    else writeInstance(value, depth, target)
  } else if (typeof value === 'boolean') out.ascii(value ? 'true' : 'false')
  else if (typeof value === 'bigint') out.ascii(`{"$int":"${digitsOf(value)}"}`)
  else throw new Unencodable(`is a ${typeof value}, which cannot be recorded`)
}

function writeList(list: readonly unknown[], depth: number, target: Target): void {
  const { out, limit } = target
  let index = 0
  out.byte(OPEN_LIST)
  try {
    for (; index < list.length && out.end <= limit; index++) {
      if (index > 0) out.byte(COMMA)
      write(list[index], depth + 1, target)
    }
  } catch (error) {
    throw within(error, list, index)
  }
  if (out.end > limit) throw tooLarge()
  out.byte(CLOSE_LIST)
}

function writeFields(object: object, depth: number, target: Target): void {
  const { out, limit } = target
  const order = keyOrderOf(Object.keys(object))
  if (!order) throw new Unencodable('has a key with a lone surrogate, which is not valid Unicode')
  const { keys, labels } = order
  let index = 0
  out.byte(OPEN_OBJECT)
  const start = out.end
  try {
    for (; index < keys.length && out.end <= limit; index++) {
      const field = (object as Record<string, unknown>)[keys[index]!]
      if (field === undefined) continue
      if (out.end > start) out.byte(COMMA)
      out.constant(labels[index]!)
      write(field, depth + 1, target)
    }
  } catch (error) {
    throw within(error, object, keys[index]!)
  }
  if (out.end > limit) throw tooLarge()
  out.byte(CLOSE_OBJECT)
}

function writeInstance(object: object, depth: number, target: Target): void {
  if (ArrayBuffer.isView(object) && elementTypeOf(object)) {
    return writeArray(object as TypedArray, [(object as TypedArray).length], target)
  }
  if ('toJSON' in object && typeof object.toJSON === 'function')
    return write(object.toJSON(), depth + 1, target)
  if (types.isNativeError(object)) return write({ name: object.name, message: object.message }, depth, target)
  // Maps, sets, promises and the like keep their content out of their fields: `{}` would lose it silently.
  const kind = Object.prototype.toString.call(object).slice('[object '.length, -1)
  if (kind === 'Object') return writeFields(object, depth, target)
  const remedy = kind === 'Promise' ? 'await it first' : 'turn it into an array or a plain object'
  throw new Unencodable(`is a ${kind}, which cannot be recorded: ${remedy}`)
}

function writeMarked(value: Marked, depth: number, target: Target): void {
  if (value[MARK] === 'shaped') return writeArray(value.data, value.shape, target)
  const hash =
    value.hash ??
    (value[MARK] === 'blob' ? hashBlob(value.bytes()) : hashValue(value.value, depth + 1, target.out))
  target.attachments?.set(hash, value)
  target.out.ascii(`{"$${value[MARK]}":"${hash}"}`)
}

function hashBlob(bytes: Uint8Array): Hash {
  if (bytes.length <= LIMITS.blobBytes) return sha256(bytes)
  throw new Unencodable(
    `is larger than the ${formatBytes(LIMITS.blobBytes)} that a blob may hold`,
    'over-limit',
  )
}

function hashValue(value: unknown, depth: number, out: ByteWriter): Hash {
  const start = out.end
  write(value, depth, { out, limit: start + LIMITS.digestBytes, attachments: undefined })
  const hash = sha256(out.buffer.subarray(start, out.end))
  out.end = start
  return hash
}

function writeArray(array: TypedArray, shape: readonly number[], { out, limit }: Target): void {
  if (out.end + array.byteLength > limit) throw tooLarge()
  const packed = packArray(array, shape)
  if (!packed)
    throw new Unencodable(`has the shape [${shape}], which does not fit its ${array.length} elements`)
  out.utf8(`{"$array":{"data":"${packed.data}","shape":[${shape}],"type":"${packed.type}"}}`)
}

function digitsOf(value: bigint): string {
  const digits = `${value}`
  if (digits.length <= LIMITS.integerDigits) return digits
  throw new Unencodable(`has more than ${LIMITS.integerDigits} digits`, 'over-limit')
}

function within(error: unknown, holder: object, key: string | number): unknown {
  if (error instanceof Unencodable) {
    error.path.unshift(key)
    error.holders.unshift(holder)
  }
  return error
}

function tooLarge(): Unencodable {
  const limit = formatBytes(LIMITS.eventBytes)
  return new Unencodable(
    `is larger than the ${limit} that an event may hold: record it as a blob()`,
    'over-limit',
  )
}
