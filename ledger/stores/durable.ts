// Every write, sync and rename that a ledger's durability rests on is in this file.

import fs from 'node:fs'
import { dirname, resolve } from 'node:path'
import { asideOf } from '../aside.ts'
import { closeQuietly, errorCodeOf } from './file-calls.ts'

/** The calls that change the disk. Fault tests replace them. */
export type Disk = Pick<
  typeof fs,
  | 'openSync'
  | 'writeSync'
  | 'fdatasyncSync'
  | 'fsyncSync'
  | 'ftruncateSync'
  | 'closeSync'
  | 'renameSync'
  | 'linkSync'
  | 'mkdirSync'
  | 'rmSync'
>

/** How a folder answers that this user may not sync, and so cannot have just changed. */
const NOT_OURS = ['EACCES', 'EPERM', 'EROFS', 'EINVAL', 'ENOTSUP', 'ENOENT']

export class Durable {
  constructor(readonly disk: Disk = fs) {}

  /** Writes all of `bytes` at `offset`, and syncs them. */
  write(descriptor: number, bytes: Uint8Array, offset: number): void {
    this.put(descriptor, bytes, offset)
    this.syncData(descriptor, () => this.put(descriptor, bytes, offset))
  }

  /** Syncs what any process has written. Only Windows needs the right to write for that. */
  syncFile(path: string, holdsLock: boolean): void {
    const writeAgain = (): void =>
      this.using(this.disk.openSync(path, 'r+'), (file) => this.put(file, fs.readFileSync(path), 0))
    this.using(this.disk.openSync(path, process.platform === 'win32' ? 'r+' : 'r'), (file) =>
      this.syncData(file, holdsLock ? writeAgain : undefined),
    )
  }

  truncate(descriptor: number, length: number): void {
    this.disk.ftruncateSync(descriptor, length)
    this.disk.fdatasyncSync(descriptor)
  }

  /** Opens a file for writing, making it if needed, with its folder entry synced. */
  open(path: string): number {
    const descriptor = this.disk.openSync(path, fs.constants.O_RDWR | fs.constants.O_CREAT)
    try {
      this.syncFolder(dirname(path))
      return descriptor
    } catch (error) {
      closeQuietly(descriptor, this.disk)
      throw error
    }
  }

  /** Readers see the old content or the new, never a part. */
  replace(path: string, content: string | Uint8Array): void {
    this.aside(path, (aside) => {
      this.writeNew(aside, content)
      this.disk.renameSync(aside, path)
    })
  }

  /** Of several processes that make one file at once, the first wins. */
  createOnce(path: string, content: string | Uint8Array, mode: number): void {
    this.aside(path, (aside) => {
      this.writeNew(aside, content, mode)
      unlessTaken(() => this.disk.linkSync(aside, path))
    })
  }

  /** The same for a folder, with `files` by their relative paths and the empty `folders` named. */
  createFolderOnce(
    path: string,
    folders: readonly string[],
    files: Record<string, string | Uint8Array>,
  ): void {
    this.makeFolder(dirname(path))
    this.aside(path, (aside) => {
      const made = [aside, ...folders.map((folder) => `${aside}/${folder}`)]
      for (const folder of made) this.disk.mkdirSync(folder)
      for (const [name, content] of Object.entries(files)) this.writeNew(`${aside}/${name}`, content)
      for (const folder of made) this.syncFolder(folder)
      unlessTaken(() => this.disk.renameSync(aside, path))
    })
  }

  remove(path: string): void {
    this.disk.rmSync(path, { force: true })
    this.syncFolder(dirname(path))
  }

  makeFolder(path: string, mode?: number): void {
    const first = this.disk.mkdirSync(path, { recursive: true, mode })
    if (first === undefined) return
    for (let folder = path; folder.length >= first.length; folder = dirname(folder))
      this.syncFolder(dirname(folder))
  }

  syncFolder(path: string): void {
    // Windows cannot open a folder, and its file system journals the entries itself.
    if (process.platform !== 'win32')
      this.using(this.disk.openSync(path, 'r'), (folder) => this.disk.fsyncSync(folder))
  }

  /** Syncs each folder entry that leads to `path`, since whoever made one may have died before syncing it. */
  syncPath(path: string): void {
    for (let entry = resolve(path); entry !== dirname(entry); entry = dirname(entry)) {
      try {
        this.syncFolder(dirname(entry))
      } catch (error) {
        if (!NOT_OURS.includes(errorCodeOf(error))) throw error
      }
    }
  }

  private put(descriptor: number, bytes: Uint8Array, offset: number): void {
    for (let done = 0; done < bytes.length;) {
      done += this.disk.writeSync(descriptor, bytes, done, bytes.length - done, offset + done)
    }
  }

  /**
   * After a failed sync Linux keeps the bytes readable, but counts them as written. The next writer's sync would
   * then succeed, and it would build on a hole. Writing them again makes that sync a real one.
   */
  private syncData(descriptor: number, writeAgain?: () => void): void {
    try {
      this.disk.fdatasyncSync(descriptor)
    } catch (error) {
      writeAgain?.()
      throw error
    }
  }

  private writeNew(path: string, content: string | Uint8Array, mode?: number): void {
    const bytes = typeof content === 'string' ? Buffer.from(content) : content
    this.using(this.disk.openSync(path, 'wx', mode), (file) => this.write(file, bytes, 0))
  }

  private aside(path: string, moveIntoPlace: (aside: string) => void): void {
    const aside = asideOf(path)
    try {
      moveIntoPlace(aside)
    } finally {
      this.disk.rmSync(aside, { recursive: true, force: true })
    }
    this.syncFolder(dirname(path))
  }

  private using(descriptor: number, work: (descriptor: number) => void): void {
    try {
      work(descriptor)
    } finally {
      closeQuietly(descriptor, this.disk)
    }
  }
}

function unlessTaken(create: () => void): void {
  try {
    create()
  } catch (error) {
    if (!['EEXIST', 'ENOTEMPTY'].includes(errorCodeOf(error))) throw error
  }
}
