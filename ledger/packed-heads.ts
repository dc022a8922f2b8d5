// Stream heads as a few long columns, which load much faster than 100,000 small objects do.
import type { EventType, Status } from '../events/types.ts'
import type { Span, StreamHead } from './chain.ts'

export interface PackedHeads {
  readonly streams: readonly string[]
  readonly hashes: string
  /** Each type, status and study once. */
  readonly words: readonly (string | undefined)[]
  /** For each stream: its length, position, type, status, study and count of spans, and then the spans. */
  readonly numbers: Float64Array
}

const HASH_LENGTH = 64

export function packHeads(heads: ReadonlyMap<string, StreamHead>): PackedHeads {
  const words = new Map<string | undefined, number>()
  const indexOf = (word: string | undefined): number => words.getOrInsert(word, words.size)
  const numbers: number[] = []
  const hashes: string[] = []
  for (const { length, position, type, status, study, spans, hash } of heads.values()) {
    hashes.push(hash)
    numbers.push(length, position, indexOf(type), indexOf(status), indexOf(study), spans.length)
    for (const span of spans) numbers.push(span[0], span[1], span[2], span[3])
  }
  return {
    streams: [...heads.keys()],
    hashes: hashes.join(''),
    words: [...words.keys()],
    numbers: new Float64Array(numbers),
  }
}

export function unpackHeads({ streams, hashes, words, numbers }: PackedHeads): Map<string, StreamHead> {
  const heads = new Map<string, StreamHead>()
  let at = 0
  const next = (): number => numbers[at++]!
  for (let index = 0; index < streams.length; index++) {
    const length = next()
    const position = next()
    const type = words[next()] as EventType
    const status = words[next()] as Status | undefined
    const study = words[next()]
    const spans = new Array<Span>(next())
    for (let span = 0; span < spans.length; span++) spans[span] = [next(), next(), next(), next()]
    const hash = hashes.slice(index * HASH_LENGTH, (index + 1) * HASH_LENGTH)
    heads.set(streams[index]!, { length, hash, position, type, status, study, spans })
  }
  return heads
}
