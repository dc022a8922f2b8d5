import { gzipSync } from 'node:zlib'
import type { ReportFile } from './protocol.ts'

/** A question's key, and the text of its answer. */
export type Entry = readonly [key: string, text: string]

/** So that the page unpacks little at a time. */
const PACK_CHARACTERS = 1_000_000
/** The keys stand in the index too, where gzip takes them to less than this. */
const INDEX_BYTES_PER_KEY = 16

/** A report's answers, compressed, within a size. */
export class Packs {
  private readonly keys: string[][] = []
  private readonly packs: string[] = []

  constructor(public roomBytes: number) {}

  /** Adds entries, in order, until they would take more than `mostBytes`. Says how many it took, and if that is all. */
  add(entries: Iterable<Entry>, mostBytes = this.roomBytes): { count: number; isWhole: boolean } {
    const leastRoom = Math.max(0, this.roomBytes - mostBytes)
    let count = 0
    for (const batch of batchesOf(entries)) {
      const pack = squeeze(batch)
      const bytes = pack.length + INDEX_BYTES_PER_KEY * batch.length
      if (this.roomBytes - bytes < leastRoom) return { count, isWhole: false }
      this.roomBytes -= bytes
      this.keys.push(batch.map(([key]) => key))
      this.packs.push(pack)
      count += batch.length
    }
    return { count, isWhole: true }
  }

  fileOf(status: string): ReportFile {
    return { status, index: squeeze(this.keys), packs: this.packs }
  }
}

function* batchesOf(entries: Iterable<Entry>): Generator<Entry[]> {
  let batch: Entry[] = []
  let characters = 0
  for (const entry of entries) {
    batch.push(entry)
    characters += entry[1].length
    if (characters < PACK_CHARACTERS) continue
    yield batch
    ;[batch, characters] = [[], 0]
  }
  if (batch.length > 0) yield batch
}

function squeeze(value: unknown): string {
  return gzipSync(JSON.stringify(value)).toString('base64')
}
