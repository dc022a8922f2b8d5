import * as t from 'io-ts'
import { isBase64 } from './base64.ts'
import { LIMITS } from './limits.ts'
import { type BlobValue, isBlob, isMarked } from './marks.ts'
import { suggest } from './names.ts'

/** A codec from a guard. Its name completes "expected …" in messages. */
export function guarded<Value>(name: string, is: (value: unknown) => boolean): t.Type<Value> {
  const guard = is as (value: unknown) => value is Value
  return new t.Type(
    name,
    guard,
    (value, at) => (guard(value) ? t.success(value) : t.failure(value, at)),
    t.identity,
  )
}

export function matching(name: string, pattern: RegExp): t.Type<string> {
  return guarded(name, (value) => typeof value === 'string' && pattern.test(value))
}

export function oneOf<const Options extends readonly string[]>(...options: Options): t.Type<Options[number]> {
  return guarded(`one of ${options.join(', ')}`, (value) => options.includes(value as string))
}

export function base64(bytes: number): t.Type<string> {
  return guarded(`${bytes} bytes in base64`, (value) => isBase64(value, bytes))
}

export type Fields<Required extends t.Props, Optional extends t.Props> = t.TypeOf<t.TypeC<Required>> &
  t.TypeOf<t.PartialC<Optional>>

/** A codec of an object that tells its fields, so that a reader can check them one by one. */
export type FieldsCodec<Value> = t.Type<Value> & { readonly required: t.Props; readonly optional: t.Props }

/** An object with required and optional fields, which may have more. */
export function fields<Required extends t.Props, Optional extends t.Props = Record<never, never>>(
  required: Required,
  optional: Optional = {} as Optional,
): FieldsCodec<Fields<Required, Optional>> {
  const both = t.intersection([t.type(required, 'an object'), t.partial(optional, 'an object')], 'an object')
  const checks = Object.entries({ ...required, ...optional }).map(([name, { is }]) => ({
    name,
    is,
    isRequired: name in required,
  }))
  // The same as `both.is` in a plain loop, since every recorded event passes here.
  const is = (value: unknown): boolean => {
    if (!t.UnknownRecord.is(value)) return false
    for (const check of checks) {
      const field = value[check.name]
      if (field === undefined ? check.isRequired : !check.is(field)) return false
    }
    return true
  }
  return Object.assign(new t.Type('an object', is as typeof both.is, both.validate, t.identity), {
    required,
    optional,
  }) as never
}

export const NO_SUCH_FIELD = 'there is no such field.'

export function noSuchField(stray: string, known: readonly string[]): string {
  return `${NO_SUCH_FIELD}${suggest(stray, known) || ` There are ${known.join(', ')}`}`
}

/** As `fields`, but an unknown field is an error. `t.strict` would drop it silently. */
export function onlyFields<Required extends t.Props, Optional extends t.Props = Record<never, never>>(
  required: Required,
  optional: Optional = {} as Optional,
): FieldsCodec<Fields<Required, Optional>> {
  const open = fields(required, optional)
  const known = Object.keys({ ...required, ...optional })
  const strayOf = (value: unknown): string | undefined =>
    t.UnknownRecord.is(value) ? Object.keys(value).find((key) => !known.includes(key)) : undefined
  const validate: typeof open.validate = (value, at) => {
    const stray = strayOf(value)
    if (stray === undefined) return open.validate(value, at)
    return t.failure(stray, t.appendContext(at, stray, t.unknown), noSuchField(stray, known))
  }
  const is = (value: unknown): value is Fields<Required, Optional> =>
    open.is(value) && strayOf(value) === undefined
  return Object.assign(new t.Type('an object', is, validate, t.identity), { required, optional })
}

export function listOf<Element extends t.Mixed>(element: Element): t.ReadonlyArrayC<Element> {
  return t.readonlyArray(element, 'a list')
}

export function recordOf<Value extends t.Mixed>(value: Value): t.RecordC<t.StringC, Value> {
  return t.record(t.string, value, 'an object')
}

export const Text = guarded<string>('text', (value) => typeof value === 'string')
export const Flag = guarded<boolean>('true or false', (value) => typeof value === 'boolean')
export const AnyValue = guarded<unknown>('a value', (value) => value !== undefined)
export const Count = guarded<number>(
  'a whole number from 0 to 2^53 - 1',
  (value) => Number.isSafeInteger(value) && (value as number) >= 0,
)
export const Amount = guarded<number>(
  'a number, 0 or more',
  (value) => Number.isFinite(value) && (value as number) >= 0,
)
export const HashHex = matching('a SHA-256 hash in hex', /^[0-9a-f]{64}$/)
export const Blob = guarded<BlobValue>('a blob', isBlob)
export const Finite = guarded<number>('a finite number', Number.isFinite)

export const Name = guarded<string>(
  `a name of 1 to ${LIMITS.nameLength} characters`,
  (value) => typeof value === 'string' && value.length > 0 && value.length <= LIMITS.nameLength,
)
export const Values = guarded<Readonly<Record<string, unknown>>>(
  'an object of names and values',
  isPlainRecord,
)

/** Whole counts of named units, such as `{ probes: 3 }`. */
export const Cost = recordOf(Count)
export type Cost = Readonly<Record<string, number>>

/** Whether the encoder would write `value` as an object with these same fields. */
function isPlainRecord(value: unknown): boolean {
  if (typeof value !== 'object' || value === null || isMarked(value)) return false
  if (Object.getPrototypeOf(value) === Object.prototype) return true
  return Object.prototype.toString.call(value) === '[object Object]' && !('toJSON' in value)
}
