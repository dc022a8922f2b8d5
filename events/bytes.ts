/** The same memory, not a copy. */
export function bufferOf(view: ArrayBufferView): Buffer {
  return Buffer.from(view.buffer, view.byteOffset, view.byteLength)
}

export function textOf(bytes: Uint8Array): string {
  return bufferOf(bytes).toString()
}

/** For a few characters of ASCII, this loop is quicker than a call into the engine. */
export function holdsAt(bytes: Uint8Array, at: number, ascii: string): boolean {
  for (let offset = 0; offset < ascii.length; offset++)
    if (bytes[at + offset] !== ascii.charCodeAt(offset)) return false
  return true
}
