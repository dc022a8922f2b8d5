import * as t from 'io-ts'
import {
  Amount,
  AnyValue,
  Blob,
  base64,
  Cost,
  Count,
  type FieldsCodec,
  Finite,
  Flag,
  fields,
  guarded,
  HashHex,
  listOf,
  matching,
  Name,
  oneOf,
  onlyFields,
  recordOf,
  Text,
  Values,
} from './fields.ts'
import { Plan, Seed } from './plan.ts'

export const FORMAT = 1

const KeyId = matching('a key id of 8 hex digits', /^[0-9a-f]{8}$/)
const Time = matching('an ISO 8601 time', /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/)
const Failure = fields({ name: Text, message: Text }, { code: AnyValue, status: AnyValue })
const Status = oneOf('completed', 'exhausted', 'failed')
const Verdict = oneOf('supported', 'conditional', 'not supported', 'inconclusive')

const EpisodeLabel = guarded<string | number | boolean>(
  'text, a finite number, true or false',
  (value) => typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value),
)

/** `world` is the rev of the `world.opened` that answers. Without it, something outside answers. */
const Intent = fields({ action: AnyValue }, { state: AnyValue, reserve: Cost, world: Count, observe: Flag })
const Decision = fields({ candidate: Text }, { evidence: AnyValue, reason: Text })

/** Files by their path from the project's root, with `/`. */
const FileHashes = recordOf(HashHex)
/** What `antelog exec` was asked to run. `text` is all that was captured as text, so that it can be withdrawn. */
const Command = fields(
  { text: Blob, folder: Text, files: FileHashes, outputs: listOf(Text), versions: recordOf(Text) },
  { git: fields({ dirty: Flag }, { commit: Text }) },
)

/** For each kind of stream, its event types with the codec of their `data`. */
export const EVENT_TYPES = {
  ledger: {
    'ledger.created': fields({ format: t.literal(FORMAT), key: base64(32), nonce: base64(16), origin: Text }),
    seal: onlyFields({ key: KeyId, root: base64(32), sig: base64(64), size: Count }),
    clock: fields({ time: Time }),
    'key.added': fields({ key: base64(32), by: KeyId, sig: base64(64) }),
    'tail.recovered': fields({ bytes: Count, tail: Blob }),
    'blob.withdrawn': fields({ hash: HashHex, reason: Text }),
    timestamp: fields({ checkpoint: Text, token: Blob }),
  },
  'study/': {
    'study.frozen': fields({ plan: Plan, code: Blob, sources: recordOf(HashHex) }),
    'study.concluded': fields({ runs: recordOf(HashHex), outcome: HashHex, verdicts: recordOf(Verdict) }),
  },
  'run/': {
    'run.started': fields(
      {},
      {
        labels: Values,
        inputs: listOf(fields({ stream: Text, hash: HashHex, name: Name })),
        command: Command,
        within: fields({ command: Text, name: Name }),
      },
    ),
    'command.noted': fields(
      {},
      {
        files: FileHashes,
        versions: recordOf(Text),
        written: listOf(Text),
        created: listOf(Text),
        changed: listOf(Text),
        partial: Flag,
      },
    ),
    'command.ended': fields({ outputs: FileHashes }, { exit: Count, signal: Text }),
    'episode.started': fields({ labels: recordOf(EpisodeLabel) }, { cap: Cost }),
    'episode.finished': fields({ status: Status }),
    'world.opened': fields({}, { name: Text, args: AnyValue, seedIndex: Count, from: Text }),
    'world.saved': fields({ world: Count, state: Blob }),
    commit: Intent,
    probe: Intent,
    receipt: fields(
      { of: Count, consequence: AnyValue },
      { cost: Cost, executed: AnyValue, privileged: Flag, error: Failure, uncertain: Flag },
    ),
    metric: fields({ values: Values }, { step: Finite, world: Count }),
    charge: fields({ cost: Cost }),
    output: fields({ name: Name, value: AnyValue }),
    candidate: fields({ parents: listOf(Text), value: AnyValue }, { lineage: Name }),
    promotion: Decision,
    rejection: Decision,
    rollback: fields({ to: Text }, { reason: Text }),
    'run.finished': fields({ status: Status }, { stopped: Flag, error: Failure }),
  },
  'referee/': {
    'referee.committed': fields({ commitment: HashHex, sig: base64(64) }),
    'referee.revealed': fields({
      seeds: recordOf(Seed),
      salt: base64(32),
      outcome: HashHex,
      sig: base64(64),
    }),
  },
  'attestation/': {
    attestation: fields({ of: Count, commit: HashHex, answer: HashHex, key: base64(32), sig: base64(64) }),
  },
  'host/': {
    host: fields({ versions: recordOf(Text) }, { study: Text }),
    'run.noted': fields({ run: Text, elapsedMs: Amount }, { error: Text }),
  },
} as const

type Codecs = typeof EVENT_TYPES
type CodecOf<Type> = {
  [Kind in keyof Codecs]: Type extends keyof Codecs[Kind] ? Codecs[Kind][Type] : never
}[keyof Codecs]

export type EventType = { [Kind in keyof Codecs]: keyof Codecs[Kind] }[keyof Codecs]
export type RunEventType = keyof Codecs['run/']
export type DataOf<Type extends EventType> = CodecOf<Type> extends { readonly _A: infer Data } ? Data : never

/** An event's type with its decoded data. */
export type Fact<Type extends EventType = EventType> = Type extends unknown
  ? { readonly type: Type; readonly data: DataOf<Type> }
  : never

export type RunFact = Fact<RunEventType>
export type Status = t.TypeOf<typeof Status>
export type Verdict = t.TypeOf<typeof Verdict>
export type Failure = t.TypeOf<typeof Failure>

const CODECS = new Map(
  Object.entries(EVENT_TYPES).flatMap(([kind, types]) =>
    Object.entries(types).map(
      ([type, codec]) =>
        [type, { type: type as EventType, kind, codec: codec as FieldsCodec<unknown> }] as const,
    ),
  ),
)

/** The codec of a type and the kind of stream that holds it, or nothing for a type that this version lacks. */
export function lookUpType(
  type: string,
): { type: EventType; kind: string; codec: FieldsCodec<unknown> } | undefined {
  return CODECS.get(type)
}
