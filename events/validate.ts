import { inspect } from 'node:util'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import type * as t from 'io-ts'
import { formatPath } from './path.ts'
import { shorten } from './text.ts'

const LONGEST_PREVIEW = 160

/** A field that is not what it should be. */
export interface Mismatch {
  readonly field: string
  readonly cause: string
}

/** Checks `value` and returns it unchanged, or names the first field that is wrong. */
export function validate<Value>(codec: t.Type<Value, unknown>, value: unknown): E.Either<Mismatch, Value> {
  if (codec.is(value)) return E.right(value)
  return pipe(
    codec.decode(value),
    E.mapLeft((errors) => describe(errors[0]!)),
  )
}

function describe({ context, value, message }: t.ValidationError): Mismatch {
  const path: (string | number)[] = []
  context.slice(1).forEach(({ key, actual }, index) => {
    const holder = context[index]!.actual
    // The branches of an intersection or a union are steps of the codec, not of the value.
    if (actual === holder) return
    const name = (actual as { name?: unknown } | undefined)?.name
    path.push(Array.isArray(holder) ? (typeof name === 'string' ? name : Number(key)) : key)
  })
  const expected = context.at(-1)!.type.name
  return { field: formatPath(path), cause: message ?? `expected ${expected}, got ${preview(value)}` }
}

/** A value in a few characters, for a message. */
export function preview(value: unknown): string {
  if (value === undefined) return 'nothing'
  const text = inspect(value, {
    depth: 2,
    maxArrayLength: 8,
    maxStringLength: 80,
    breakLength: Infinity,
    compact: true,
  })
  return shorten(text, LONGEST_PREVIEW)
}
