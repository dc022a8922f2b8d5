/** What may stand before the padding, by the number of bytes in the last group: its spare bits are zero. */
const ENDINGS = ['', '[A-Za-z0-9+/][AQgw]==', '[A-Za-z0-9+/]{2}[AEIMQUYcgkosw048]=']

const patterns: RegExp[] = []

/** So many bytes in padded base64, in its one canonical spelling. Decoders alone accept many. */
export function isBase64(value: unknown, bytes: number): value is string {
  patterns[bytes] ??= new RegExp(`^[A-Za-z0-9+/]{${4 * Math.floor(bytes / 3)}}${ENDINGS[bytes % 3]}$`)
  return typeof value === 'string' && patterns[bytes].test(value)
}
