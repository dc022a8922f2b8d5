// Seals as C2SP checkpoints: https://c2sp.org/tlog-checkpoint inside https://c2sp.org/signed-note.
import { bytesToHex, hexToBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { base64ToHex, hexToBase64, isSignedBy, sha256 } from '#primitives'
import type { DataOf } from '../events/types.ts'

export type Seal = DataOf<'seal'>

export interface Checkpoint extends Seal {
  readonly origin: string
}

/** The byte that names the signature's algorithm, in hex. */
const ED25519 = '01'
const NOTE = /^(\S+)\n(0|[1-9]\d{0,14})\n([A-Za-z0-9+/]{43}=)\n\n— \1 ([A-Za-z0-9+/]{91}=)\n$/

/** The ledger's name. Keys and nonces are in base64. */
export function originOf(key: string, nonce: string): string {
  return `antelog/${sha256(hexToBytes(base64ToHex(key) + base64ToHex(nonce))).slice(0, 32)}`
}

export function keyIdOf(origin: string, key: string): string {
  return sha256(hexToBytes(bytesToHex(utf8ToBytes(`${origin}\n`)) + ED25519 + base64ToHex(key))).slice(0, 8)
}

/** A public key in the form that other programs for signed notes take. */
export function verifierKeyOf(origin: string, key: string): string {
  return `${origin}+${keyIdOf(origin, key)}+${hexToBase64(ED25519 + base64ToHex(key))}`
}

/** What a seal's `sig` signs. */
export function checkpointText(origin: string, size: number, root: string): string {
  return `${origin}\n${size}\n${root}\n`
}

/** What a `key.added` event's `sig` signs. */
export function admissionText(origin: string, prev: string, key: string): string {
  return `antelog/key/1\n${origin}\n${prev}\n${key}\n`
}

/** Whether an admitted key signed this seal for this ledger. `keys` holds the public keys by id. */
export function isSigned(
  { keys, origin }: { readonly keys: ReadonlyMap<string, string>; readonly origin: string },
  { key, size, root, sig }: Seal,
): boolean {
  const publicKey = keys.get(key)
  return publicKey !== undefined && isSignedBy(publicKey, checkpointText(origin, size, root), sig)
}

export function formatCheckpoint({ origin, size, root, key, sig }: Checkpoint): string {
  return `${checkpointText(origin, size, root)}\n— ${origin} ${hexToBase64(key + base64ToHex(sig))}\n`
}

/** Accepts exactly what `formatCheckpoint` writes. It checks no signature. */
export function parseCheckpoint(note: string): Checkpoint | undefined {
  const [, origin, size, root, signature] = NOTE.exec(note) ?? []
  if (!origin || !root || !signature) return undefined
  const hex = base64ToHex(signature)
  const checkpoint = {
    origin,
    size: Number(size),
    root,
    key: hex.slice(0, 8),
    sig: hexToBase64(hex.slice(8)),
  }
  return formatCheckpoint(checkpoint) === note ? checkpoint : undefined
}
