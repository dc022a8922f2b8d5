// What a checkpoint from outside shows of a ledger that has been verified.
import { parseLine } from '../events/line.ts'
import { LEDGER_STREAM, studyStream } from '../events/names.ts'
import type { Chain } from '../ledger/chain.ts'
import { readLines } from '../ledger/lines.ts'
import { type Checkpoint, isSigned, type Seal } from '../ledger/note.ts'
import type { LedgerReader } from '../ledger/reader.ts'

export interface TrustOptions {
  /** The texts of checkpoints that were handed out earlier. The ledger must extend each. */
  readonly checkpoints?: readonly string[]
  /** The public key of a referee that the reader trusts. Some study must name it. */
  readonly referee?: string
  /** Of timestamp authorities or their issuers, in PEM or DER. They must vouch for some timestamp. */
  readonly timestampCertificates?: readonly (string | Uint8Array)[]
}

export interface Outside {
  readonly contradictions: Contradiction[]
  readonly anchors: Anchor[]
  /** Those that no certificate of the reader's vouches for. */
  uncheckedTimestamps: number
}

export interface Anchor {
  /** The events at positions below this are anchored. */
  readonly size: number
  /** For each study, how far it had come: `frozen` is after its freeze and before its first run. */
  readonly studies: Readonly<Record<string, 'not frozen' | 'frozen' | 'started' | 'concluded'>>
  /** For a timestamp: who vouches that the checkpoint existed, and by when. */
  readonly timestamp?: { readonly authority: string; readonly time: string }
}

/** How a ledger, whole in itself, contradicts what its reader gave. */
export interface Contradiction {
  readonly kind: 'other ledger' | 'unsigned' | 'cut' | 'fork' | 'referee' | 'timestamp'
  readonly message: string
}

/** Why the ledger does not extend the checkpoint, if it does not. */
export function findContradiction(reader: LedgerReader, checkpoint: Checkpoint): Contradiction | undefined {
  const { chain } = reader
  const { origin, size, root, key } = checkpoint
  if (origin !== chain.origin)
    return {
      kind: 'other ledger',
      message: `the checkpoint is of another ledger, ${origin}. This one is ${chain.origin}`,
    }
  if (!isSigned(chain, checkpoint)) {
    const message = chain.keys.has(key)
      ? `the checkpoint of size ${size} was changed: its signature is wrong`
      : `the checkpoint is signed by the key ${key}, which this log does not admit: it was changed, or the log was cut or forked before that key was added`
    return { kind: 'unsigned', message }
  }
  if (size > chain.seal!.size) {
    const message = `the log was cut, or this copy is older: it ends at position ${chain.seal!.size}, and its key has signed a checkpoint of ${size} events`
    return { kind: 'cut', message }
  }
  if (sealAt(reader, size)?.root === root) return undefined
  return {
    kind: 'fork',
    message: `the log was forked: its first ${size} events are not those that its key signed in the checkpoint`,
  }
}

export function anchorAt({ streams, freezes }: Chain, size: number): Anchor {
  const isBelow = (stream: string): boolean => streams.get(stream)!.spans[0]![1] < size
  const started = new Set<string | undefined>()
  for (const [stream, { study }] of streams) if (isBelow(stream)) started.add(study)
  const stageOf = (id: string): Anchor['studies'][string] => {
    const { type, position } = streams.get(studyStream(id))!
    if (type === 'study.concluded' && position < size) return 'concluded'
    if (started.has(id)) return 'started'
    return isBelow(studyStream(id)) ? 'frozen' : 'not frozen'
  }
  return { size, studies: Object.fromEntries([...freezes.values()].map((id) => [id, stageOf(id)])) }
}

function sealAt(reader: LedgerReader, wanted: number): Seal | undefined {
  const [, position, offset, endOffset] = reader
    .head(LEDGER_STREAM)
    .spans.findLast((span) => span[1] <= wanted)!
  for (const stored of readLines(reader.store, { position, offset }, endOffset)) {
    if (stored.position < wanted) continue
    const { type, data } = parseLine(stored.line)
    return type === 'seal' ? data : undefined
  }
  return undefined
}
