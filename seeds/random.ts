import { sha256 } from '@noble/hashes/sha2.js'
import { log } from './maths.ts'

/** A name, a tick or an entity. */
export type RandomKey = string | number

/** A stream of random numbers that is the same on every machine. Not for secrets. */
export interface Random {
  /** Uniform in [0, 1), with 53 random bits. */
  next(): number
  uniform(low: number, high: number): number
  /** A whole number from 0 to `count` - 1. */
  int(count: number): number
  chance(probability: number): boolean
  normal(mean?: number, deviation?: number): number
  pick<Item>(items: readonly Item[]): Item
  /** A shuffled copy. */
  shuffle<Item>(items: readonly Item[]): Item[]
  /**
   * Another stream, which depends on this one's keys and on `keys`, and not on what has been drawn.
   * `random.stream('rain', tick)` gives paired arms the same rain, whatever else they have done.
   */
  stream(...keys: readonly RandomKey[]): Random
}

/** The stream `name` of `seed`. SHA-256 lies between them, so a stream does not show its seed. */
export function createRandom(seed: bigint | number | string, name = ''): Random {
  const text = `antelog/random/1\n${BigInt(seed)}\n${name}`
  const key = new DataView(sha256(new TextEncoder().encode(text)).buffer)
  return new Stream(key.getInt32(0), key.getInt32(4), key.getInt32(8), key.getInt32(12))
}

const TEXT_KEY = 1
const NUMBER_KEY = 2
const numberBits = new DataView(new ArrayBuffer(8))

/** Chris Doty-Humphrey's SFC32 generator, started from a 128-bit key. */
class Stream implements Random {
  private a: number
  private b: number
  private c: number
  private counter: number

  constructor(
    private keyA: number,
    private keyB: number,
    private keyC: number,
    private keyD: number,
  ) {
    this.a = keyA
    this.b = keyB
    this.c = keyC
    this.counter = keyD
  }

  next(): number {
    return ((this.word() >>> 5) * 0x400_0000 + (this.word() >>> 6)) / 0x20_0000_0000_0000
  }

  uniform(low: number, high: number): number {
    return low + (high - low) * this.next()
  }

  int(count: number): number {
    if (!Number.isInteger(count) || count < 1)
      throw new RangeError(`expected a count of 1 or more, got ${count}`)
    return Math.floor(this.next() * count)
  }

  chance(probability: number): boolean {
    if (typeof probability !== 'number') throw new RangeError(`expected a probability, got ${probability}`)
    return this.next() < probability
  }

  /** Marsaglia's polar method, which needs no sine. */
  normal(mean = 0, deviation = 1): number {
    for (;;) {
      const x = this.uniform(-1, 1)
      const y = this.uniform(-1, 1)
      const square = x * x + y * y
      if (square > 0 && square < 1) return mean + deviation * x * Math.sqrt((-2 * log(square)) / square)
    }
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.int(items.length)]!
  }

  shuffle<Item>(items: readonly Item[]): Item[] {
    const shuffled = [...items]
    for (let last = shuffled.length - 1; last > 0; last--) {
      const other = this.int(last + 1)
      const moved = shuffled[last]!
      shuffled[last] = shuffled[other]!
      shuffled[other] = moved
    }
    return shuffled
  }

  stream(...keys: readonly RandomKey[]): Random {
    const child = new Stream(this.keyA, this.keyB, this.keyC, this.keyD)
    for (const key of keys) {
      if (typeof key === 'number') {
        numberBits.setFloat64(0, key)
        child.absorb(NUMBER_KEY, numberBits.getInt32(0), numberBits.getInt32(4))
        continue
      }
      const text = String(key)
      child.absorb(TEXT_KEY, text.length, 0)
      for (let at = 0; at < text.length; at += 2)
        child.absorb(TEXT_KEY, text.charCodeAt(at), text.charCodeAt(at + 1))
    }
    return child
  }

  /** Mixes three words into the key with three ChaCha quarter rounds, and starts the stream from it. */
  private absorb(kind: number, first: number, second: number): void {
    let a = this.keyA ^ kind
    let b = this.keyB ^ first
    let c = this.keyC ^ second
    let d = this.keyD
    for (let round = 0; round < 3; round++) {
      a = (a + b) | 0
      d = rotate(d ^ a, 16)
      c = (c + d) | 0
      b = rotate(b ^ c, 12)
      a = (a + b) | 0
      d = rotate(d ^ a, 8)
      c = (c + d) | 0
      b = rotate(b ^ c, 7)
    }
    this.a = this.keyA = a
    this.b = this.keyB = b
    this.c = this.keyC = c
    this.counter = this.keyD = d
  }

  private word(): number {
    const result = (this.a + this.b + this.counter) | 0
    this.counter = (this.counter + 1) | 0
    this.a = this.b ^ (this.b >>> 9)
    this.b = (this.c + (this.c << 3)) | 0
    this.c = (rotate(this.c, 21) + result) | 0
    return result
  }
}

function rotate(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits))
}
