/** The same memory, not a copy. */
export function bufferOf(view: ArrayBufferView): Buffer {
  return Buffer.from(view.buffer, view.byteOffset, view.byteLength)
}

export function textOf(bytes: Uint8Array): string {
  return bufferOf(bytes).toString()
}
