// A test file system. Calls go through to a real folder, and it keeps track of what a power cut would spare.
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { join, relative } from 'node:path'

export interface Call {
  readonly name: string
  /** Relative to the disk's root. */
  readonly path: string
  readonly args: any[]
}

/** Decides what comes of a call. It may throw, before or after `perform`. */
export type Interceptor = (call: Call, perform: (args?: any[]) => unknown) => unknown

/** Files by path, and null for each folder. */
export type Image = Map<string, Buffer | null>

/** Gives a number from 0 to `most`: 0 loses a change that was not synced, and `most` keeps it. */
export type Luck = (most: number) => number

/** A file or a folder, as of its last sync. It is held open, so that no other gets its inode. */
interface Inode {
  readonly descriptor: number
  readonly isFolder: boolean
  bytes: Buffer
  entries: Map<string, Inode>
  /** What a failed sync left readable but will never write, as Linux does, unless it is written again. */
  dropped?: { from: number; to: number }
}

const SECTOR_BYTES = 512
const CALLS = Object.keys(fs).filter((name) => name.endsWith('Sync'))

export const isSync = ({ name }: Call) => name === 'fsyncSync' || name === 'fdatasyncSync'

export class TestDisk {
  intercept: Interceptor = (_call, perform) => perform()
  private readonly inodes = new Map<number, Inode>()
  private readonly paths = new Map<number, string>()
  private isInside = false

  constructor(readonly root: string) {}

  /** While `work` runs, every synchronous call of `node:fs` below the root comes here, reads too. */
  async mounted<Result>(work: () => Promise<Result>): Promise<Result> {
    const real = { ...fs }
    for (const name of CALLS)
      fs[name] = Object.assign((...args) => this.take(name, real[name], args), real[name])
    syncBuiltinESMExports()
    try {
      return await work()
    } finally {
      for (const name of CALLS) fs[name] = real[name]
      syncBuiltinESMExports()
      for (const { descriptor } of this.inodes.values()) fs.closeSync(descriptor)
    }
  }

  /** For the test's own calls, which must not fail. */
  unwatched<Result>(work: () => Result): Result {
    const { isInside } = this
    this.isInside = true
    try {
      return work()
    } finally {
      this.isInside = isInside
    }
  }

  /** Descriptors that were opened below the root and not closed. */
  get leaked(): string[] {
    return [...this.paths.values()]
  }

  /** What a failed sync of this descriptor does to the bytes that it was to write. */
  dropUnsynced(descriptor: number): void {
    const inode = this.inodeOf(this.paths.get(descriptor)!, descriptor)
    if (!inode.isFolder) inode.dropped = { from: inode.bytes.length, to: fs.fstatSync(descriptor).size }
  }

  /** What the disk would hold after a power cut now. Each folder entry and each sector has its own luck. */
  afterPowerCut(luck: Luck): Image {
    const image: Image = new Map()
    const visit = (inode: Inode, path: string, livePath: string | undefined) => {
      image.set(path, inode.isFolder ? null : tear(inode.bytes, this.contentOf(inode), luck))
      if (!inode.isFolder) return
      const live = livePath === undefined ? inode.entries : this.entriesOf(livePath)
      for (const name of new Set([...inode.entries.keys(), ...live.keys()])) {
        const [synced, now] = [inode.entries.get(name), live.get(name)]
        const kept = synced === now || luck(1) ? now : synced
        if (kept) visit(kept, join(path, name), livePath && kept === now ? join(livePath, name) : undefined)
      }
    }
    this.unwatched(() => visit(this.inodeOf(this.root), '.', this.root))
    return image
  }

  private take(name: string, real: (...args) => any, args: any[]): unknown {
    const path = typeof args[0] === 'number' ? this.paths.get(args[0]) : `${args[0]}`
    if (this.isInside || !path?.startsWith(this.root)) return real(...args)
    const call = { name, path: relative(this.root, path), args }
    return this.unwatched(() =>
      this.intercept(call, (given = args) => {
        if (isSync(call)) return this.sync(path, given[0])
        const result = real(...given)
        if (name === 'openSync') this.paths.set(result, path)
        if (name === 'closeSync') this.paths.delete(given[0])
        if (name === 'writeSync') this.rewrite(given[0], given[4], given[4] + result)
        if (name === 'ftruncateSync') this.rewrite(given[0], given[1], Infinity)
        return result
      }),
    )
  }

  private sync(path: string, descriptor: number): void {
    const inode = this.inodeOf(path, descriptor)
    if (inode.isFolder) inode.entries = this.entriesOf(path)
    else inode.bytes = this.contentOf(inode)
  }

  private rewrite(descriptor: number, from: number, to: number): void {
    const inode = this.inodes.get(fs.fstatSync(descriptor).ino)
    if (inode?.dropped && from <= inode.dropped.from && to >= inode.dropped.to) inode.dropped = undefined
  }

  private contentOf({ descriptor, dropped }: Inode): Buffer {
    const bytes = Buffer.alloc(fs.fstatSync(descriptor).size)
    fs.readSync(descriptor, bytes, 0, bytes.length, 0)
    if (dropped) bytes.subarray(dropped.from, dropped.to).fill(0)
    return bytes
  }

  private entriesOf(path: string): Map<string, Inode> {
    return new Map(fs.readdirSync(path).map((name) => [name, this.inodeOf(join(path, name))]))
  }

  private inodeOf(path: string, descriptor?: number): Inode {
    const stats = descriptor === undefined ? fs.statSync(path) : fs.fstatSync(descriptor)
    return this.inodes.getOrInsertComputed(stats.ino, () => ({
      descriptor: fs.openSync(path, 'r'),
      isFolder: stats.isDirectory(),
      bytes: Buffer.alloc(0),
      entries: new Map(),
    }))
  }
}

/** Any length between the two, and in each sector the new bytes, or else the old ones or zeros. */
function tear(synced: Buffer, now: Buffer, luck: Luck): Buffer {
  if (synced.equals(now)) return now
  const growth = now.length - synced.length
  const torn = Buffer.alloc(luck(1) ? now.length : synced.length + Math.sign(growth) * luck(Math.abs(growth)))
  synced.copy(torn)
  for (let at = 0; at < Math.min(torn.length, now.length); at += SECTOR_BYTES)
    if (luck(2)) now.copy(torn, at, at, at + SECTOR_BYTES)
  return torn
}

export function writeImage(image: Image, root: string): void {
  for (const [path, bytes] of image) {
    if (bytes) fs.writeFileSync(join(root, path), bytes)
    else fs.mkdirSync(join(root, path), { recursive: true })
  }
}
