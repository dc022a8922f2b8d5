import { hash } from 'node:crypto'

/** A SHA-256 hash in lower-case hex. Hex strings are the fastest form that Node's one-shot hash returns. */
export type Hash = string

/** The `prev` of a stream's first event, unless the stream is a planned run. */
export const NO_HASH: Hash = '0'.repeat(64)

export function isHash(value: unknown): value is Hash {
  return typeof value === 'string' && /^[0-9a-f]{64}$/.test(value)
}

export function sha256(bytes: string | Uint8Array): Hash {
  return hash('sha256', bytes)
}

/** An event's hash: the RFC 6962 leaf hash (section 2.1) of its line, without the newline. */
export function hashLine(line: string): Hash {
  return sha256(`\0${line}`)
}

/** The same for a line inside `bytes`, with no copy: the byte before it is borrowed for the leaf prefix. */
export function hashLineAt(bytes: Uint8Array, start: number, end: number): Hash {
  if (start === 0) return sha256(Buffer.concat([Buffer.of(0), bytes.subarray(0, end)]))
  const borrowed = bytes[start - 1]!
  bytes[start - 1] = 0
  const leaf = sha256(new Uint8Array(bytes.buffer, bytes.byteOffset + start - 1, end - start + 1))
  bytes[start - 1] = borrowed
  return leaf
}
