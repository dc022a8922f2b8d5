import { bufferOf } from './bytes.ts'
import type { TypedArray } from './marks.ts'

const ELEMENT_TYPES = {
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
} as const

type ElementType = keyof typeof ELEMENT_TYPES

/** The body of an `$array` tag: little-endian elements in base64, row-major. */
export interface PackedArray {
  readonly data: string
  readonly shape: readonly number[]
  readonly type: string
}

export function elementTypeOf(array: ArrayBufferView): ElementType | undefined {
  if (array instanceof Uint8ClampedArray) return 'uint8'
  return (Object.keys(ELEMENT_TYPES) as ElementType[]).find((type) => array instanceof ELEMENT_TYPES[type])
}

/** Returns nothing where the shape does not fit the elements. */
export function packArray(array: TypedArray, shape: readonly number[]): PackedArray | undefined {
  const type = elementTypeOf(array)
  const isShape = Array.isArray(shape) && shape.every((size) => Number.isSafeInteger(size) && size >= 0)
  if (!type || !isShape || shape.reduce((product, size) => product * size, 1) !== array.length)
    return undefined
  return { data: withOneNaN(array).toString('base64'), shape, type }
}

/** Returns nothing unless `packed` is exactly what `packArray` would write. */
export function unpackArray(packed: PackedArray): TypedArray | undefined {
  const array = readArray(packed)
  return array && packArray(array, packed.shape)?.data === packed.data ? array : undefined
}

/** The elements as they are, with any NaN, and whether or not the shape fits them. */
export function readArray(packed: PackedArray): TypedArray | undefined {
  if (typeof packed?.data !== 'string' || typeof packed.type !== 'string') return undefined
  if (!Object.hasOwn(ELEMENT_TYPES, packed.type)) return undefined
  const Elements = ELEMENT_TYPES[packed.type as ElementType]
  const bytes = new Uint8Array(Buffer.from(packed.data, 'base64'))
  if (bytes.length % Elements.BYTES_PER_ELEMENT !== 0 || Object.keys(packed).length !== 3) return undefined
  return new Elements(bytes.buffer)
}

/** Processors differ in the bits of NaN, so each is written as the positive quiet NaN. */
function withOneNaN(array: TypedArray): Buffer {
  const bytes = bufferOf(array)
  const isFloat = array instanceof Float32Array || array instanceof Float64Array
  if (!isFloat || !array.includes(Number.NaN)) return bytes
  const quietNaN = Buffer.from(array instanceof Float32Array ? '0000c07f' : '000000000000f87f', 'hex')
  const copy = Buffer.from(bytes)
  array.forEach((element, index) => {
    if (Number.isNaN(element)) copy.set(quietNaN, index * quietNaN.length)
  })
  return copy
}
