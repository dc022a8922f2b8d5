import { decimal, findShortest } from './shortest.ts'

const ZERO = 48
const POINT = 46
const MINUS = 45
const QUOTE = 34
const BACKSLASH = 92
/** Below this length a loop beats a call into Node. */
const SHORT = 24
const NEEDS_ESCAPE = /[^ !#-[\]-\uffff]/
const PAIRS = Buffer.from(Array.from({ length: 100 }, (_, pair) => `${pair}`.padStart(2, '0')).join(''))
const LARGEST_KEPT_BYTES = 4 * 1024 * 1024

/** Builds JSON text as UTF-8, with no strings in between. */
export class ByteWriter {
  buffer: Buffer
  end = 0

  constructor(private readonly firstBytes = 1024) {
    this.buffer = Buffer.allocUnsafe(firstBytes)
  }

  /** Drops what was written from `end` on, and gives back the memory of an unusually large text. */
  truncate(end: number): void {
    this.end = end
    if (end === 0 && this.buffer.length > LARGEST_KEPT_BYTES)
      this.buffer = Buffer.allocUnsafe(this.firstBytes)
  }

  byte(byte: number): void {
    this.reserve(1)[this.end++] = byte
  }

  bytes(bytes: Uint8Array): void {
    const { length } = bytes
    const buffer = this.reserve(length)
    const { end } = this
    if (length < SHORT) for (let at = 0; at < length; at++) buffer[end + at] = bytes[at]!
    else buffer.set(bytes, end)
    this.end = end + length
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
    if (text.length < 4 * SHORT && this.plainQuoted(text)) return true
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
    writeDigits(this.reserve(length), this.end, length, value)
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
    writeDigits(buffer, start + 1, 9, decimal.high)
    writeDigits(buffer, start + 10, 8, decimal.low)
    if (whole > 0) {
      for (let at = start; at < start + whole; at++) buffer[at] = buffer[at + 1]!
      buffer[start + whole] = POINT
    }
    let end = start + 18
    while (buffer[end - 1] === ZERO) end--
    this.end = buffer[end - 1] === POINT ? end - 1 : end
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
    this.buffer = larger
  }
}

/** From the last digit, two at a time. */
function writeDigits(buffer: Uint8Array, start: number, length: number, value: number): void {
  let at = start + length - 2
  let rest = value | 0
  for (; at >= start; at -= 2) {
    const hundreds = (rest / 100) | 0
    const pair = 2 * (rest - 100 * hundreds)
    buffer[at] = PAIRS[pair]!
    buffer[at + 1] = PAIRS[pair + 1]!
    rest = hundreds
  }
  if (at === start - 1) buffer[start] = ZERO + rest
}
