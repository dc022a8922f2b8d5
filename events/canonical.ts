import { LIMITS } from './limits.ts'
import { decimal, findShortest, nearestDouble, POWERS_OF_TEN } from './shortest.ts'

const [QUOTE, DOLLAR, COMMA, MINUS, POINT, ZERO, NINE, COLON] = [34, 36, 44, 45, 46, 48, 57, 58]
const [OPEN_LIST, BACKSLASH, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [91, 92, 93, 123, 125]
const ESCAPE = /^(["\\bfnrt]|u00(0[0-7bef]|1[0-9a-f]))/
const NUMBER = /^-?[\d.]+(e[+-]\d+)?/
const WRONG = -1

/** A tag's body stands up to three levels below the deepest value: `{"$array":{"shape":[…]}}`. */
const DEEPEST = LIMITS.nesting + 3

const decoder = new TextDecoder('utf-8', { ignoreBOM: true })

/** Checks that valid UTF-8 is JSON in its one RFC 8785 spelling. It builds no values. */
export class CanonicalScanner {
  /** Whether a key begins with `$`. */
  hasTags = false
  /** For each field of the outermost object: where its quoted key starts, where its value starts, and its end. */
  readonly fields: number[] = []
  fieldCount = 0
  private deepest = 0

  constructor(readonly bytes: Uint8Array) {}

  /** Whether the bytes from `start` to `end` are one canonical value, within the nesting limit. */
  accepts(start: number, end: number, depth = 0): boolean {
    this.hasTags = false
    this.fieldCount = 0
    this.deepest = 0
    return this.value(start, depth) === end && (this.hasTags || this.deepest <= LIMITS.nesting)
  }

  text(start: number, end: number): string {
    return decoder.decode(this.bytes.subarray(start, end))
  }

  /** Each of these returns where the thing that starts at `at` ends, or `WRONG`. */
  private value(at: number, depth: number): number {
    const first = this.bytes[at]
    if (first === QUOTE) return this.string(at)
    if (first === MINUS || (first! >= ZERO && first! <= NINE)) return this.number(at)
    if (first !== OPEN_OBJECT && first !== OPEN_LIST) return this.word(at)
    if (depth >= this.deepest) this.deepest = depth + 1
    if (depth >= DEEPEST) return WRONG
    return first === OPEN_OBJECT ? this.object(at, depth) : this.list(at, depth)
  }

  private list(start: number, depth: number): number {
    const { bytes } = this
    if (bytes[start + 1] === CLOSE_LIST) return start + 2
    for (let at = start; ;) {
      at = this.value(at + 1, depth + 1)
      if (at === WRONG) return WRONG
      if (bytes[at] !== COMMA) return bytes[at] === CLOSE_LIST ? at + 1 : WRONG
    }
  }

  private object(start: number, depth: number): number {
    const { bytes, fields } = this
    if (bytes[start + 1] === CLOSE_OBJECT) return start + 2
    for (let at = start, previous = WRONG; ;) {
      const key = at + 1
      const colon = bytes[key] === QUOTE ? this.string(key) : WRONG
      if (colon === WRONG || bytes[colon] !== COLON) return WRONG
      if (previous !== WRONG && !this.isBefore(previous, key)) return WRONG
      if (bytes[key + 1] === DOLLAR) this.hasTags = true
      previous = key
      at = this.value(colon + 1, depth + 1)
      if (at === WRONG) return WRONG
      if (depth === 0) {
        const slot = 3 * this.fieldCount++
        fields[slot] = key
        fields[slot + 1] = colon + 1
        fields[slot + 2] = at
      }
      if (bytes[at] !== COMMA) return bytes[at] === CLOSE_OBJECT ? at + 1 : WRONG
    }
  }

  /** Keys are sorted by UTF-16 code units (section 3.2.3), which is byte order but for escapes and high code points. */
  private isBefore(first: number, second: number): boolean {
    const { bytes } = this
    for (let offset = 1; ; offset++) {
      const a = bytes[first + offset]!
      const b = bytes[second + offset]!
      if (a === BACKSLASH || b === BACKSLASH || a >= 0xee || b >= 0xee) break
      if (b === QUOTE) return false
      if (a !== b) return a === QUOTE || a < b
    }
    return (
      JSON.parse(this.text(first, this.string(first))) < JSON.parse(this.text(second, this.string(second)))
    )
  }

  /** Section 3.2.2.2: only what must be escaped is, and in the shortest way. */
  private string(start: number): number {
    const { bytes } = this
    for (let at = start + 1; at < bytes.length; at++) {
      const byte = bytes[at]!
      if (byte > QUOTE && byte !== BACKSLASH) continue
      if (byte === QUOTE) return at + 1
      if (byte < 32) return WRONG
      if (byte !== BACKSLASH) continue
      at++
      const next = String.fromCharCode(bytes[at] ?? 0)
      if (!ESCAPE.test(next === 'u' ? this.text(at, at + 5) : next)) return WRONG
    }
    return WRONG
  }

  /** Section 3.2.2.3: as ECMAScript spells the nearest double. */
  private number(start: number): number {
    const { bytes } = this
    const first = bytes[start] === MINUS ? start + 1 : start
    let at = first
    let point = WRONG
    let digits = 0
    let high = 0
    let low = 0
    for (let byte = bytes[at] ?? 0; ; byte = bytes[++at] ?? 0) {
      if (byte >= ZERO && byte <= NINE) {
        if (digits < 9) high = (10 * high + byte - ZERO) | 0
        else low = (10 * low + byte - ZERO) | 0
        if (high > 0) digits++
      } else if (byte === POINT && point === WRONG) point = at
      else break
    }
    const whole = (point === WRONG ? at : point) - first
    const places = point === WRONG ? 0 : at - point - 1
    const isPlain = bytes[at] !== 101 && whole > 0 && (whole === 1 || bytes[first] !== ZERO)
    if (isPlain && point === WRONG && digits <= 15 && (digits > 0 || first === start)) return at
    if (isPlain && places > 0 && bytes[at - 1] !== ZERO && places - digits <= 5) {
      // A double tells apart all decimals of up to 15 digits.
      if (digits <= 15 || (digits <= 17 && isShortest(high, low, digits, places))) return at
    }
    const text = NUMBER.exec(this.text(start, start + 32))?.[0]
    return text !== undefined && `${Number(text)}` === text ? start + text.length : WRONG
  }

  private word(start: number): number {
    const { bytes } = this
    const word = bytes[start] === 116 ? 'true' : bytes[start] === 102 ? 'false' : 'null'
    for (let offset = 0; offset < word.length; offset++)
      if (bytes[start + offset] !== word.charCodeAt(offset)) return WRONG
    return start + word.length
  }
}

/** True only where some double has just these digits. False may also mean "not sure". */
function isShortest(high: number, rest: number, digits: number, places: number): boolean {
  const low = rest * POWERS_OF_TEN[17 - digits]!
  const scale = places + 17 - digits
  return (
    findShortest(nearestDouble(high, low, scale)) &&
    decimal.high === high &&
    decimal.low === low &&
    decimal.scale === scale
  )
}

/** For a whole line, whose own braces do not count as a level. */
export function isCanonical(text: string): boolean {
  const bytes = new TextEncoder().encode(text)
  return text.isWellFormed() && new CanonicalScanner(bytes).accepts(0, bytes.length, -1)
}

/** RFC 8785 for plain JSON, with no tags added. */
export function canonicalize(json: unknown): string {
  if (typeof json !== 'object' || json === null) return JSON.stringify(json)
  if (Array.isArray(json)) return `[${json.map(canonicalize).join(',')}]`
  const fields = Object.entries(json).sort(([a], [b]) => (a < b ? -1 : 1))
  return `{${fields.map(([key, field]) => `${JSON.stringify(key)}:${canonicalize(field)}`).join(',')}}`
}
