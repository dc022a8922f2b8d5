// The twin of primitives.ts with no part of Node. Web Crypto would need a secure page, and is never synchronous.
import { ed25519 } from '@noble/curves/ed25519.js'
import { sha256 as digest } from '@noble/hashes/sha2.js'
import { bytesToHex, hexToBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import type { Hash } from '../events/hash.ts'

export function sha256(bytes: string | Uint8Array): Hash {
  return bytesToHex(digest(typeof bytes === 'string' ? utf8ToBytes(bytes) : bytes))
}

export function hashLine(line: string): Hash {
  return sha256(`\0${line}`)
}

export function hashChildren(left: Hash, right: Hash): Hash {
  return sha256(hexToBytes(`01${left}${right}`))
}

export function isSignedBy(publicKey: string, text: string, signature: string): boolean {
  return ed25519.verify(fromBase64(signature), utf8ToBytes(text), fromBase64(publicKey), { zip215: false })
}

export function base64ToHex(base64: string): Hash {
  return bytesToHex(fromBase64(base64))
}

export function hexToBase64(hex: Hash): string {
  return btoa(String.fromCharCode(...hexToBytes(hex)))
}

function fromBase64(text: string): Uint8Array {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0))
}
