// What KurrentDB documents of its streams: expected revisions, idempotency, the size limit, truncation and deletion.
import { EventEmitter } from 'node:events'

export interface Proposed {
  id: string
  type: string
  contentType: string
  data: Uint8Array
  metadata: Uint8Array
}

export interface Recorded extends Proposed {
  revision: number
  createdMs: number
}

export type Expected = number | 'any' | 'no-stream'
export type Appended =
  { revision: number } | { fault: 'conflict' | 'too-large' | 'tombstoned'; current?: number }

export const MAX_APPEND_BYTES = 1024 * 1024
/** The `$tb` of a stream that was soft-deleted. */
const DELETED = 2 ** 63

export class Database extends EventEmitter {
  readonly tombstones = new Set<string>()
  private readonly streams = new Map<string, Recorded[]>()

  append(stream: string, expected: Expected, events: Proposed[]): Appended {
    if (this.isTombstoned(stream)) return { fault: 'tombstoned' }
    const size = events.reduce(
      (sum, { data, metadata, type }) => sum + data.length + metadata.length + 2 * type.length,
      0,
    )
    if (size > MAX_APPEND_BYTES) return { fault: 'too-large' }
    const all = this.streams.get(stream) ?? []
    const isDeleted = this.settings(stream).$tb === DELETED
    const after =
      expected === 'any' || (expected === 'no-stream' && isDeleted)
        ? all.length - 1
        : expected === 'no-stream'
          ? -1
          : expected
    if (after !== all.length - 1) {
      // Ids are compared, never payloads, and a repeat is told its own last revision.
      const isRepeat = events.every(({ id }, index) => all[after + 1 + index]?.id === id)
      return isRepeat
        ? { revision: after + events.length }
        : { fault: 'conflict', current: all.at(-1)?.revision }
    }
    if (isDeleted) this.set(stream, { $tb: all.length })
    this.streams.set(stream, all)
    for (const event of events) all.push({ ...event, revision: all.length, createdMs: Date.now() })
    this.emit(stream)
    return { revision: all.length - 1 }
  }

  /** Nothing where the stream is absent or soft-deleted. Hidden events are passed over without a word. */
  read(stream: string, from: number, count: number, isBackwards: boolean): Recorded[] | undefined {
    const all = this.streams.get(stream)
    const { $tb = 0, $maxCount = Infinity, $maxAge = Infinity } = this.settings(stream)
    if (!all || $tb === DELETED) return undefined
    const oldest = all.findIndex(({ createdMs }) => Date.now() - createdMs <= 1000 * $maxAge)
    const first = Math.max($tb, all.length - $maxCount, oldest < 0 ? all.length : oldest)
    if (!isBackwards) return all.slice(Math.max(first, from), Math.max(first, from) + count)
    const end = Math.min(from + 1, all.length)
    return all.slice(Math.max(first, end - count), end).reverse()
  }

  softDelete(stream: string): void {
    this.set(stream, { $tb: DELETED })
  }

  isTombstoned(stream: string): boolean {
    return this.tombstones.has(stream.replace(/^\$\$/, ''))
  }

  private settings(stream: string): Record<string, number | undefined> {
    const last = this.streams.get(`$$${stream}`)?.at(-1)
    return last ? JSON.parse(Buffer.from(last.data).toString()) : {}
  }

  private set(stream: string, settings: object): void {
    const data = Buffer.from(JSON.stringify({ ...this.settings(stream), ...settings }))
    this.append(`$$${stream}`, 'any', [
      {
        id: crypto.randomUUID(),
        type: '$metadata',
        contentType: 'application/json',
        data,
        metadata: new Uint8Array(),
      },
    ])
  }
}
