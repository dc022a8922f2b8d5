// Seals as C2SP checkpoints: https://c2sp.org/tlog-checkpoint inside https://c2sp.org/signed-note.
import { sha256 } from '../events/hash.ts'
import type { DataOf } from '../events/types.ts'

export type Seal = DataOf<'seal'>

export interface Checkpoint extends Seal {
  readonly origin: string
}

const ED25519 = Buffer.of(1)
const NOTE = /^(\S+)\n(0|[1-9]\d{0,14})\n([A-Za-z0-9+/]{43}=)\n\n— \1 ([A-Za-z0-9+/]{91}=)\n$/

/** The ledger's name. Keys and nonces are in base64. */
export function originOf(key: string, nonce: string): string {
  return `antelog/${sha256(Buffer.concat([fromBase64(key), fromBase64(nonce)])).slice(0, 32)}`
}

export function keyIdOf(origin: string, key: string): string {
  return sha256(Buffer.concat([Buffer.from(`${origin}\n`), ED25519, fromBase64(key)])).slice(0, 8)
}

/** What a seal's `sig` signs. */
export function checkpointText(origin: string, size: number, root: string): string {
  return `${origin}\n${size}\n${root}\n`
}

/** What a `key.added` event's `sig` signs. */
export function admissionText(origin: string, prev: string, key: string): string {
  return `antelog/key/1\n${origin}\n${prev}\n${key}\n`
}

export function formatCheckpoint({ origin, size, root, key, sig }: Checkpoint): string {
  const signature = Buffer.concat([Buffer.from(key, 'hex'), fromBase64(sig)]).toString('base64')
  return `${checkpointText(origin, size, root)}\n— ${origin} ${signature}\n`
}

/** Accepts exactly what `formatCheckpoint` writes. It checks no signature. */
export function parseCheckpoint(note: string): Checkpoint | undefined {
  const [, origin, size, root, signature] = NOTE.exec(note) ?? []
  if (!origin || !root || !signature) return undefined
  const bytes = fromBase64(signature)
  const checkpoint = {
    origin,
    size: Number(size),
    root,
    key: bytes.toString('hex', 0, 4),
    sig: bytes.toString('base64', 4),
  }
  return formatCheckpoint(checkpoint) === note ? checkpoint : undefined
}

function fromBase64(text: string): Buffer {
  return Buffer.from(text, 'base64')
}
