// What passes between an author and a referee: JSON, posted to /commitment, /run and /revelation.
import * as E from 'fp-ts/lib/Either.js'
import type * as t from 'io-ts'
import { decodeValue, type ValueSources } from '../../events/decode.ts'
import { type Attachments, encodeValue } from '../../events/encode.ts'
import { AntelogError, messageOf } from '../../events/errors.ts'
import { AnyValue, base64, Count, fields, HashHex, listOf, oneOf, Text } from '../../events/fields.ts'
import { sha256 } from '../../events/hash.ts'
import { isBlob } from '../../events/marks.ts'
import { validate } from '../../events/validate.ts'

export const MESSAGE_BYTES = 256 * 1024 * 1024

/** A value as canonical text, with its blobs in base64. */
export const Packed = fields({ text: Text, blobs: listOf(Text) })
export type Packed = t.TypeOf<typeof Packed>

/** Every request names the one study that the referee was started for. */
export const Addressed = fields({ origin: Text, freeze: HashHex })

/** A run's lines from the rev `from`, and what is then wanted: nothing, the last one's answer, or a world's end. */
export const Step = fields(
  {
    stream: Text,
    from: Count,
    lines: listOf(Text),
    blobs: listOf(Text),
    want: oneOf('nothing', 'answer', 'close'),
  },
  { world: Count },
)
export type Step = t.TypeOf<typeof Step>

/** The receipt file of a step's last line. */
export const Proved = fields({ receipt: AnyValue })

/** `number` counts the run's answers from 0, and so is the attestation's rev. */
export const Answered = fields({ answer: Packed, number: Count, sig: base64(64) })
export type Answered = t.TypeOf<typeof Answered>

/** The data of the `metric` events that a world held back, and what its `close` threw. */
export const Closed = fields({ metrics: listOf(Packed) }, { error: fields({ name: Text, message: Text }) })
export type Closed = t.TypeOf<typeof Closed>

/** What a run asks of the thread that holds the ledger. `through` is the rev of its last event to be shown. */
export type Question = Pick<Step, 'stream' | 'want' | 'world'> & { readonly through: number }

export function pack(value: unknown): Packed {
  const attachments: Attachments = new Map()
  const text = encodeValue(value, attachments)
  const blobs = [...attachments.values()].filter(isBlob)
  return { text, blobs: blobs.map((one) => Buffer.from(one.bytes()).toString('base64')) }
}

export function unpack<Value>({ text, blobs }: Packed): Value {
  return decodeValue(text, sourcesOf(blobs)) as Value
}

export function sourcesOf(blobs: readonly string[]): ValueSources {
  const contents = blobs.map((text) => Buffer.from(text, 'base64'))
  const byHash = new Map(contents.map((bytes) => [sha256(bytes), bytes]))
  return {
    readBlob(hash) {
      const bytes = byHash.get(hash)
      if (bytes) return bytes
      throw new AntelogError('not-found', `the blob ${hash} was not sent with its event`)
    },
  }
}

export function parseMessage(bytes: Buffer, what: string): unknown {
  try {
    return JSON.parse(bytes.toString())
  } catch (error) {
    throw new AntelogError('bad-input', `${what} is not JSON: ${messageOf(error)}`)
  }
}

export function expectMessage<Message>(codec: t.Type<Message>, message: unknown, what: string): Message {
  const checked = validate(codec, message)
  if (E.isRight(checked)) return checked.right
  throw new AntelogError(
    'bad-input',
    `${what} has a wrong ${checked.left.field || 'form'}: ${checked.left.cause}`,
  )
}
