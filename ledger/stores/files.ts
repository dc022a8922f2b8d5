import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { AntelogError } from '../../events/errors.ts'
import { type Hash, sha256 } from '../../events/hash.ts'
import { formatBytes, LIMITS } from '../../events/limits.ts'
import type { Cursor, Store } from '../store.ts'
import { type Disk, Durable } from './durable.ts'
import { closeQuietly, isPresent } from './file-calls.ts'
import { FileLock } from './lock.ts'
import { SEGMENT_BYTES, type Segment, Segments, segmentName } from './segments.ts'

export interface FileStoreOptions {
  readonly disk?: Disk
  /** A new segment is begun once the last has reached this size. */
  readonly segmentBytes?: number
  readonly lockWaitMs?: number
}

/** A new ledger's lines: `ledger.created` and its seal. */
const FOUNDING_LINES = 2

interface Stamp {
  readonly identity: string
  readonly segments: readonly Segment[]
}

/** Git must never change a line end in a ledger, whatever `autocrlf` says, nor leave out a part. */
export const GIT_FILES = {
  '.gitattributes': '* -text -filter -ident\n',
  '.gitignore': '!*\n/cache/\n*.tmp\n',
}

export function blobPath(hash: Hash): string {
  return `blobs/${hash.slice(0, 2)}/${hash.slice(2)}`
}

/** Any one of its parts makes a folder a ledger, so that a ledger with parts missing is damaged, not absent. */
export function isLedgerFolder(path: string): boolean {
  return (
    [`log/${segmentName(0)}`, 'checkpoint'].some((part) => isPresent(join(path, part))) ||
    ['log', 'blobs'].every((part) => isPresent(join(path, part)))
  )
}

/** A ledger in a folder. */
export class FileStore implements Store {
  readonly name: string
  readonly cacheFolder: string
  readonly batchBytes = 1024 * 1024
  private readonly durable: Durable
  private readonly segments: Segments
  private readonly segmentBytes: number
  private readonly lockWaitMs: number
  private lock: FileLock | undefined
  private holdsLock = false
  private writing: { name: string; descriptor: number } | undefined

  constructor(
    readonly location: string,
    options: FileStoreOptions = {},
  ) {
    this.name = location
    this.cacheFolder = join(location, 'cache')
    this.durable = new Durable(options.disk)
    this.segmentBytes = options.segmentBytes ?? SEGMENT_BYTES
    this.segments = new Segments(join(location, 'log'), this.segmentBytes)
    this.lockWaitMs = options.lockWaitMs ?? 30_000
  }

  exists(): boolean {
    return isLedgerFolder(this.location)
  }

  create(firstBatch: Buffer, checkpoint: string): void {
    const isOccupied =
      isPresent(this.location) &&
      (!statSync(this.location).isDirectory() || readdirSync(this.location).length > 0)
    if (isOccupied && !this.exists()) {
      throw new AntelogError(
        'bad-input',
        `${this.name} is neither a ledger nor an empty folder. Name a new folder`,
      )
    }
    this.durable.createFolderOnce(this.location, ['log', 'blobs'], {
      [`log/${segmentName(0)}`]: firstBatch,
      checkpoint,
      ...GIT_FILES,
    })
  }

  end(): Cursor {
    const last = this.segments.list().at(-1)
    return { position: Number.POSITIVE_INFINITY, offset: last ? last.offset + last.size : 0 }
  }

  read(from: Cursor, bytes: number): Buffer {
    return this.segments.read(from, bytes)
  }

  readCheckpoint(): string | undefined {
    const path = join(this.location, 'checkpoint')
    if (!isPresent(path)) return undefined
    return statSync(path).size > LIMITS.checkpointBytes ? '' : readFileSync(path, 'utf8')
  }

  readBlob(hash: Hash): Buffer {
    const path = join(this.location, blobPath(hash))
    if (!isPresent(path)) throw new AntelogError('not-found', `the file ${blobPath(hash)} is absent`)
    if (statSync(path).size <= LIMITS.blobBytes) return readFileSync(path)
    const cause = `the file ${blobPath(hash)} is larger than ${formatBytes(LIMITS.blobBytes)}, which no blob is`
    throw new AntelogError('damaged', cause, { rule: 1 })
  }

  exclusively<Result>(work: () => Result): Result {
    // The first segment is the one file that is never replaced or deleted.
    this.lock ??= new FileLock(join(this.segments.folder, segmentName(0)), 'r+')
    if (!this.lock.acquire(this.lockWaitMs)) {
      const cause = `another live writer has held the lock of ${this.name} for ${this.lockWaitMs / 1000} s`
      throw new AntelogError('busy', `${cause}. Nothing was written. Let it go on or end it, and try again`)
    }
    this.holdsLock = true
    try {
      return work()
    } finally {
      this.holdsLock = false
      this.lock.release()
    }
  }

  append(at: Cursor, batch: Buffer): boolean {
    const last = this.segments.last()
    const size = at.offset - last.offset
    // The first to add to a ledger need not be the one who made it, and who may have died before syncing it.
    if (at.position <= FOUNDING_LINES) this.durable.syncPath(this.location)
    if (size < this.segmentBytes) this.durable.write(this.writable(last.name), batch, size)
    else {
      this.durable.write(this.writable(segmentName(at.position)), batch, 0)
      this.segments.list()
    }
    return true
  }

  sync(): void {
    this.durable.syncFile(join(this.segments.folder, this.segments.last().name), this.holdsLock)
  }

  cut(at: Cursor): void {
    const last = this.segments.last()
    this.durable.truncate(this.writable(last.name), at.offset - last.offset)
  }

  writeCheckpoint(note: string): void {
    this.durable.replace(join(this.location, 'checkpoint'), note)
  }

  writeBlob(hash: Hash, bytes: Uint8Array): void {
    const path = join(this.location, blobPath(hash))
    this.durable.makeFolder(dirname(path))
    // Whoever made the file or its folder may have died before syncing the entry.
    if (isPresent(path) && readFileSync(path).equals(bytes)) this.durable.syncFolder(dirname(path))
    else this.durable.replace(path, bytes)
    this.durable.syncFolder(dirname(dirname(path)))
  }

  removeBlob(hash: Hash): void {
    const path = join(this.location, blobPath(hash))
    if (isPresent(path)) this.durable.remove(path)
  }

  claim(stream: string): (() => void) | undefined {
    const path = join(this.cacheFolder, 'claims', sha256(stream))
    mkdirSync(dirname(path), { recursive: true })
    const lock = new FileLock(path, 'a')
    if (!lock.acquire(0)) return void lock.close()
    return () => {
      rmSync(path, { force: true })
      lock.close()
    }
  }

  stamp(): string {
    return JSON.stringify({ identity: this.identity(), segments: this.segments.list() } satisfies Stamp)
  }

  matches(stamp: string): boolean {
    const { identity, segments }: Stamp = JSON.parse(stamp)
    const present = this.segments.list()
    const isKept = (then: Segment, now: Segment | undefined): boolean =>
      now?.name === then.name &&
      (now.size === then.size ? now.modifiedMs === then.modifiedMs : now.size > then.size)
    return identity === this.identity() && segments.every((segment, index) => isKept(segment, present[index]))
  }

  close(): void {
    this.segments.close()
    this.lock?.close()
    this.lock = undefined
    this.stopWriting()
  }

  /** A copy of the folder has another identity, so a cache that came with a stranger's ledger is never used. */
  private identity(): string {
    const { ino, birthtimeNs } = statSync(this.segments.folder, { bigint: true })
    return `${ino}/${birthtimeNs}`
  }

  private writable(name: string): number {
    if (this.writing?.name !== name) {
      this.stopWriting()
      this.writing = { name, descriptor: this.durable.open(join(this.segments.folder, name)) }
    }
    return this.writing.descriptor
  }

  private stopWriting(): void {
    const { writing } = this
    this.writing = undefined
    if (writing) closeQuietly(writing.descriptor, this.durable.disk)
  }
}
