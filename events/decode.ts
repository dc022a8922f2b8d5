import { type PackedArray, unpackArray } from './arrays.ts'
import type { Attachments } from './encode.ts'
import { AntelogError } from './errors.ts'
import { type Hash, isHash } from './hash.ts'
import { LIMITS } from './limits.ts'
import { type BlobValue, type DigestValue, MARK, shaped } from './marks.ts'

/** Where the content behind a `$blob` or a `$digest` can be found. */
export interface ValueSources {
  readonly readBlob?: (hash: Hash) => Uint8Array
  readonly attachments?: Attachments | undefined
  /** Told of each blob that the value refers to. */
  readonly onBlob?: (hash: Hash) => void
}

const SPECIAL_NUMBERS = new Map<unknown, number>([
  ['NaN', Number.NaN],
  ['Infinity', Number.POSITIVE_INFINITY],
  ['-Infinity', Number.NEGATIVE_INFINITY],
  ['-0', -0],
])

/** The inverse of `encodeValue`. */
export function decodeValue(text: string, sources: ValueSources = {}): unknown {
  const json: unknown = JSON.parse(text)
  return hasTags(text) ? untag(json, sources) : json
}

/** False for most text, whose parsed JSON is then its value. */
export function hasTags(text: string): boolean {
  return text.includes('"$')
}

/** Turns parsed JSON into the value that it stands for. A malformed tag is an error. */
export function untag(json: unknown, sources: ValueSources = {}, depth = 0): unknown {
  if (typeof json !== 'object' || json === null) return json
  const entries = Array.isArray(json) ? [] : Object.entries(json)
  const tag = entries.find(([key]) => key.startsWith('$') && !key.startsWith('$$'))
  if (!tag && depth >= LIMITS.nesting)
    throw malformed(`the value is nested more than ${LIMITS.nesting} levels deep`)
  if (Array.isArray(json)) return json.map((element) => untag(element, sources, depth + 1))
  if (!tag) {
    const userKey = (key: string): string => (key.startsWith('$') ? key.slice(1) : key)
    return Object.fromEntries(entries.map(([key, field]) => [userKey(key), untag(field, sources, depth + 1)]))
  }
  const value = entries.length === 1 ? readTag(tag[0], tag[1], sources) : undefined
  if (value === undefined) throw malformed(`the tag ${JSON.stringify(tag[0].slice(0, 40))} is malformed`)
  return value
}

function readTag(name: string, body: unknown, sources: ValueSources): unknown {
  switch (name) {
    case '$num':
      return SPECIAL_NUMBERS.get(body)
    case '$int':
      return typeof body === 'string' && body.length <= LIMITS.integerDigits && /^(0|-?[1-9]\d*)$/.test(body)
        ? BigInt(body)
        : undefined
    case '$blob':
      return isHash(body) ? storedBlob(body, sources) : undefined
    case '$digest':
      return isHash(body) ? storedDigest(body, sources) : undefined
    case '$array': {
      const array = unpackArray(body as PackedArray)
      const shape = array && (body as PackedArray).shape
      return array && shape && shape.length !== 1 ? shaped(array, shape) : array
    }
    default:
      return undefined
  }
}

function storedBlob(hash: Hash, { attachments, readBlob, onBlob }: ValueSources = {}): BlobValue {
  onBlob?.(hash)
  const bytes = (): Uint8Array => {
    const attached = attachments?.get(hash)
    if (attached?.[MARK] === 'blob') return attached.bytes()
    if (readBlob) return readBlob(hash)
    throw new AntelogError('not-found', `the blob ${hash} is not at hand here`)
  }
  return { [MARK]: 'blob', hash, bytes }
}

function storedDigest(hash: Hash, { attachments }: ValueSources): DigestValue {
  const read = (): unknown => {
    const attached = attachments?.get(hash)
    if (attached?.[MARK] === 'digest') return attached.value
    throw new AntelogError('not-found', `the ledger holds only the digest of this value (${hash})`)
  }
  return Object.defineProperty({ [MARK]: 'digest', hash }, 'value', { get: read }) as DigestValue
}

function malformed(cause: string): AntelogError {
  return new AntelogError('bad-value', cause)
}
