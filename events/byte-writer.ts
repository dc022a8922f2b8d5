import { decimal, findShortest } from './shortest.ts'

const ZERO = 48
const POINT = 46
const MINUS = 45
const QUOTE = 34
const BACKSLASH = 92
/** Below this length a loop beats a call into Node. */
const SHORT = 96
const NEEDS_ESCAPE = /[^ !#-[\]-\uffff]/
/** The ASCII of 0000 to 9999, each as one little-endian word. */
const FOUR_DIGITS = new Uint32Array(10_000)
for (let value = 0; value < 10_000; value++) {
  const earlier = value === 0 ? 0x30303030 : FOUR_DIGITS[(value / 10) | 0]!
  FOUR_DIGITS[value] = (earlier >>> 8) | ((ZERO + (value % 10)) << 24)
}
const LARGEST_KEPT_BYTES = 4 * 1024 * 1024

/** Text that is written over and over, as little-endian words of UTF-8. */
export interface Constant {
  readonly words: readonly number[]
  readonly length: number
}

export function constantOf(text: string): Constant {
  const padded = Buffer.from(`${text}   `)
  const words: number[] = []
  for (let at = 0; at + 4 <= padded.length; at += 4) words.push(padded.readInt32LE(at))
  return { words, length: padded.length - 3 }
}

/** Builds JSON text as UTF-8, with no strings in between. */
export class ByteWriter {
  buffer!: Buffer
  end = 0
  private view!: DataView

  constructor(private readonly firstBytes = 1024) {
    this.use(Buffer.allocUnsafe(firstBytes))
  }

  /** Drops what was written from `end` on, and gives back the memory of an unusually large text. */
  truncate(end: number): void {
    this.end = end
    if (end === 0 && this.buffer.length > LARGEST_KEPT_BYTES) this.use(Buffer.allocUnsafe(this.firstBytes))
  }

  byte(byte: number): void {
    this.reserve(1)[this.end++] = byte
  }

  /** Four bytes at a time. It may write up to three past its end, which what follows then covers. */
  constant({ words, length }: Constant): void {
    this.reserve(length + 3)
    const { view, end } = this
    for (let at = 0; at < words.length; at++) view.setInt32(end + 4 * at, words[at]!, true)
    this.end = end + length
  }

  bytes(bytes: Uint8Array): void {
    this.reserve(bytes.length).set(bytes, this.end)
    this.end += bytes.length
  }

  ascii(text: string): void {
    const { length } = text
    const buffer = this.reserve(length)
    const { end } = this
    for (let at = 0; at < length; at++) buffer[end + at] = text.charCodeAt(at)
    this.end = end + length
  }

  utf8(text: string): void {
    const written = this.reserve(3 * text.length).write(text, this.end)
    this.end += written
  }

  /** A JSON string. False, with nothing written, where `text` holds a lone surrogate. */
  quoted(text: string): boolean {
    if (text.length < SHORT && this.plainQuoted(text)) return true
    if (!text.isWellFormed()) return false
    if (NEEDS_ESCAPE.test(text)) this.utf8(JSON.stringify(text))
    else {
      this.byte(QUOTE)
      this.utf8(text)
      this.byte(QUOTE)
    }
    return true
  }

  /** A finite number, as `String` spells it. */
  number(value: number): void {
    const size = Math.abs(value)
    const isSmallInteger = (size | 0) === size
    if (!isSmallInteger && !findShortest(size)) return this.ascii(`${value}`)
    if (value < 0) this.byte(MINUS)
    if (isSmallInteger) this.integer(size | 0)
    else this.decimal()
  }

  private integer(value: number): void {
    let length = 1
    for (let bound = 10; value >= bound; bound *= 10) length++
    const buffer = this.reserve(length)
    for (let at = this.end + length - 1, rest = value | 0; at >= this.end; at--) {
      const tens = (rest / 10) | 0
      buffer[at] = ZERO + rest - 10 * tens
      rest = tens
    }
    this.end += length
  }

  private decimal(): void {
    const buffer = this.reserve(26)
    const whole = 17 - decimal.scale
    let start = this.end
    if (whole <= 0) {
      buffer[start] = ZERO
      buffer[start + 1] = POINT
      for (let zeros = 0; zeros < -whole; zeros++) buffer[start + 2 + zeros] = ZERO
      start += 1 - whole
    }
    // The digits go one place to the right, and those before the point are then moved back.
    const first = (decimal.high / 1e8) | 0
    buffer[start + 1] = ZERO + first
    this.eightDigits(start + 2, decimal.high - 1e8 * first)
    this.eightDigits(start + 10, decimal.low)
    if (whole > 0) {
      for (let at = start; at < start + whole; at++) buffer[at] = buffer[at + 1]!
      buffer[start + whole] = POINT
    }
    let end = start + 18
    while (buffer[end - 1] === ZERO) end--
    this.end = buffer[end - 1] === POINT ? end - 1 : end
  }

  private eightDigits(at: number, value: number): void {
    const upper = (value / 10_000) | 0
    this.view.setUint32(at, FOUR_DIGITS[upper]!, true)
    this.view.setUint32(at + 4, FOUR_DIGITS[value - 10_000 * upper]!, true)
  }

  private plainQuoted(text: string): boolean {
    const buffer = this.reserve(text.length + 2)
    let { end } = this
    buffer[end++] = QUOTE
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at)
      if (code < 32 || code > 126 || code === QUOTE || code === BACKSLASH) return false
      buffer[end++] = code
    }
    buffer[end++] = QUOTE
    this.end = end
    return true
  }

  private reserve(bytes: number): Buffer {
    if (this.end + bytes > this.buffer.length) this.grow(bytes)
    return this.buffer
  }

  private grow(bytes: number): void {
    const larger = Buffer.allocUnsafe(Math.max(2 * this.buffer.length, this.end + bytes))
    this.buffer.copy(larger, 0, 0, this.end)
    this.use(larger)
  }

  private use(buffer: Buffer): void {
    this.buffer = buffer
    this.view = new DataView(buffer.buffer, buffer.byteOffset, buffer.length)
  }
}
