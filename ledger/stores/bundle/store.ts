import { closeSync, openSync, readSync, statSync } from 'node:fs'
import { AntelogError } from '../../../events/errors.ts'
import type { Hash } from '../../../events/hash.ts'
import { LIMITS } from '../../../events/limits.ts'
import type { Cursor, Store } from '../../store.ts'
import { userCacheOf } from '../../user-folders.ts'
import { blobPath } from '../files.ts'
import { SEGMENT_NAME, segmentAt, segmentName } from '../segments.ts'
import { refuseBundle, Zip, type ZipEntry } from './zip.ts'

interface PackedSegment {
  readonly name: string
  readonly offset: number
  readonly entry: ZipEntry
}

const SEGMENT_BYTES = 2 * LIMITS.batchBytes

/** Whether a path is a file that begins as a zip does, or is named as one. */
export function isBundle(path: string): boolean {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false
  const [file, start] = [openSync(path, 'r'), Buffer.alloc(2)]
  readSync(file, start)
  closeSync(file)
  return start.toString() === 'PK' || /\.zip$/i.test(path)
}

/** A ledger in a zip, which can only be read. The zip may hold the ledger's folder, or what is in that. */
export class BundleStore implements Store {
  readonly name: string
  /** This user's own. A cache that came inside the zip is never looked at. */
  readonly cacheFolder: string
  readonly batchBytes = 0
  private readonly zip: Zip
  private readonly folder: string
  private readonly segments: PackedSegment[] = []
  private readonly bytes: number = 0
  private unpacked: { segment: PackedSegment; bytes: Buffer } | undefined

  constructor(readonly location: string) {
    this.name = location
    this.cacheFolder = userCacheOf(location)
    this.zip = new Zip(location)
    const names = [...this.zip.entries.keys()].sort()
    const first = `log/${segmentName(0)}`
    const firsts = names.filter((name) => name === first || name.endsWith(`/${first}`))
    if (firsts.length !== 1) {
      this.zip.close()
      throw refuseBundle(location, firsts.length === 0 ? `it holds no ${first}` : 'it holds several ledgers')
    }
    this.folder = firsts[0]!.slice(0, -first.length)
    const log = `${this.folder}log/`
    for (const path of names.filter(
      (name) => name.startsWith(log) && SEGMENT_NAME.test(name.slice(log.length)),
    )) {
      const entry = this.zip.entries.get(path)!
      this.segments.push({ name: path.slice(log.length), offset: this.bytes, entry })
      this.bytes += entry.size
    }
  }

  exists(): boolean {
    return true
  }

  end(): Cursor {
    return { position: Number.POSITIVE_INFINITY, offset: this.bytes }
  }

  read(from: Cursor, bytes: number): Buffer {
    const segment = segmentAt(this.segments, from)!
    if (this.unpacked?.segment !== segment)
      this.unpacked = { segment, bytes: this.zip.read(segment.entry, SEGMENT_BYTES) }
    const start = from.offset - segment.offset
    return this.unpacked.bytes.subarray(start, start + bytes)
  }

  readCheckpoint(): string | undefined {
    const entry = this.zip.entries.get(`${this.folder}checkpoint`)
    return entry && this.zip.read(entry, LIMITS.checkpointBytes).toString()
  }

  readBlob(hash: Hash): Buffer {
    const entry = this.zip.entries.get(this.folder + blobPath(hash))
    if (!entry) throw new AntelogError('not-found', `the bundle lacks ${blobPath(hash)}`)
    return this.zip.read(entry, LIMITS.blobBytes)
  }

  sync(): void {
    // Its seals were durable before they were packed.
  }

  stamp(): string {
    const { ino, size, ctimeNs } = statSync(this.location, { bigint: true })
    return `${ino}/${size}/${ctimeNs}`
  }

  matches(stamp: string): boolean {
    return stamp === this.stamp()
  }

  close(): void {
    this.unpacked = undefined
    this.zip.close()
  }

  private readonly refuseWriting = (): never => {
    throw new AntelogError(
      'refused',
      `${this.name} is a bundle, which is only read. Unzip it into a folder to record more`,
    )
  }
  readonly create = this.refuseWriting
  readonly exclusively = this.refuseWriting
  readonly append = this.refuseWriting
  readonly cut = this.refuseWriting
  readonly writeCheckpoint = this.refuseWriting
  readonly writeBlob = this.refuseWriting
  readonly removeBlob = this.refuseWriting
  readonly claim = this.refuseWriting
}
