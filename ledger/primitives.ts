// What checking a receipt needs of its platform. `#primitives` is this file, or in a browser, its twin.
import type { Hash } from '../events/hash.ts'

export { hashLine, sha256 } from '../events/hash.ts'
export { isSignedBy } from './keys.ts'
export { hashChildren } from './merkle.ts'

export function base64ToHex(base64: string): Hash {
  return Buffer.from(base64, 'base64').toString('hex')
}

export function hexToBase64(hex: Hash): string {
  return Buffer.from(hex, 'hex').toString('base64')
}
