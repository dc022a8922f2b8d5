// Marks are registered symbols, not classes, since a frozen study carries its own copy of this file.
export const MARK: unique symbol = Symbol.for('antelog.mark')

/** Bytes kept in a file beside the log. The event holds only their hash. */
export interface BlobValue {
  readonly [MARK]: 'blob'
  /** Known once the blob is recorded. */
  readonly hash?: string
  bytes(): Uint8Array
}

/** A large value of which only the hash is kept, so that only a replay can check it. */
export interface DigestValue<Value = unknown> {
  readonly [MARK]: 'digest'
  readonly hash?: string
  /** Throws where the value comes from the log, which does not hold it. */
  readonly value: Value
}

export type TypedArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array

/** A typed array with several dimensions, in row-major order. */
export interface ShapedValue<Data extends TypedArray = TypedArray> {
  readonly [MARK]: 'shaped'
  readonly data: Data
  readonly shape: readonly number[]
}

export type Marked = BlobValue | DigestValue | ShapedValue

export function blob(content: Uint8Array | string): BlobValue {
  const bytes = typeof content === 'string' ? new TextEncoder().encode(content) : Uint8Array.from(content)
  return { [MARK]: 'blob', bytes: () => bytes }
}

export function digest<Value>(value: Value): DigestValue<Value> {
  return { [MARK]: 'digest', value }
}

export function shaped<Data extends TypedArray>(data: Data, shape: readonly number[]): ShapedValue<Data> {
  return { [MARK]: 'shaped', data, shape }
}

export function isMarked(value: unknown): value is Marked {
  return typeof value === 'object' && value !== null && MARK in value
}

export function isBlob(value: unknown): value is BlobValue {
  return isMarked(value) && value[MARK] === 'blob'
}
