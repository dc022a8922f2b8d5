// What `cache/projections/` holds. All of it can be rebuilt, so whatever cannot be read or written is passed over.

import { mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import { crc32 } from 'node:zlib'
import { produce } from 'immer'
import { LowSync } from 'lowdb'
import { sha256 } from '../../events/hash.ts'
import { replaceFile } from '../../ledger/aside.ts'
import type { Chain } from '../../ledger/chain.ts'
import type { Store } from '../../ledger/store.ts'
import { SnapshotFile } from './snapshot-file.ts'

/** A state, with how far it has got: a count of events, which only ever grows. */
export interface Saved<State> {
  readonly progress: number
  readonly state: State
}

/** Bytes that are too many for a snapshot, and lie in a file of their own unless that cannot be written. */
export type Page = { readonly bytes: Uint8Array } | { readonly file: string; readonly checksum: number }

/** One lowdb file. It is of this log only if the seal at `offset` has this size and root. */
interface Snapshot {
  readonly format: string
  readonly stamp: string
  readonly seal: { readonly size: number; readonly root: string; readonly offset: number }
  readonly entries: Readonly<Record<string, Saved<string>>>
}

/** The first number changes whenever a built-in projection's state does. */
const FORMAT = `7 ${process.versions.v8}`
const EMPTY: Snapshot = { format: FORMAT, stamp: '', seal: { size: -1, root: '', offset: 0 }, entries: {} }
const LARGEST_INLINE_BYTES = 4096
const SEAL_LINE_BYTES = 512

export class Cache {
  private readonly folder: string | undefined
  private readonly databases = new Map<string, LowSync<Snapshot>>()
  private readonly unwritten = new Set<LowSync<Snapshot>>()

  constructor(
    private readonly store: Store,
    private readonly chain: Chain,
    /** A reading of the past takes what it can, and must not replace what is further on. */
    private readonly isPast = false,
    isSaved = true,
  ) {
    this.folder =
      isSaved && store.cacheFolder !== undefined ? join(store.cacheFolder, 'projections') : undefined
  }

  /** A copy of its own for each caller. */
  get<State>(file: string, key: string): Saved<State> | undefined {
    const { entries } = this.open(file).data
    if (!Object.hasOwn(entries, key)) return undefined
    const { progress, state } = entries[key]!
    return { progress, state: deserialize(Buffer.from(state, 'base64')) }
  }

  set(file: string, changes: Iterable<readonly [string, Saved<unknown>]>): void {
    const database = this.open(file)
    const before = database.data
    database.data = produce(before, ({ entries }) => {
      for (const [key, { progress, state }] of changes)
        entries[key] = { progress, state: serialize(state).toString('base64') }
    })
    if (database.data !== before) this.unwritten.add(database)
  }

  /** An answer that stays right for as long as `progress` stays the same. Only the last `variant` is kept. */
  remember<Answer>(name: string, progress: number, compute: () => Answer, variant = 'answer'): Answer {
    const saved = this.get<Answer>(name, variant)
    if (saved?.progress === progress) return saved.state
    const state = compute()
    const database = this.open(name)
    database.data = produce(database.data, (draft) => void Object.assign(draft, { entries: {} }))
    this.set(name, [[variant, { progress, state }]])
    this.write()
    return state
  }

  write(): void {
    if (this.unwritten.size === 0) return
    this.ifWritable(!this.isPast, () => {
      const { size, root, offset } = this.chain.seal!
      const stamp = this.store.stamp()
      for (const database of this.unwritten) {
        database.data = produce(database.data, (draft) => {
          draft.stamp = stamp
          // Another process may have folded events that this one has not yet seen.
          if (size > draft.seal.size) draft.seal = { size, root, offset }
        })
        database.write()
      }
    })
    this.unwritten.clear()
  }

  /** A page that `isFinal` is the same in every later state of the log. */
  putPage(name: string, bytes: Uint8Array, isFinal: boolean): Page {
    const file = `${sha256(name)}.page`
    const isFiled =
      bytes.length > LARGEST_INLINE_BYTES &&
      this.ifWritable(isFinal || !this.isPast, (folder) => replaceFile(join(folder, file), bytes))
    return isFiled ? { file, checksum: crc32(bytes) } : { bytes }
  }

  /** Nothing where its file is gone, corrupt or replaced. */
  getPage(page: Page): Uint8Array | undefined {
    if ('bytes' in page) return page.bytes
    try {
      const bytes = readFileSync(join(this.folder!, page.file))
      return crc32(bytes) === page.checksum ? bytes : undefined
    } catch {
      return undefined
    }
  }

  private open(file: string): LowSync<Snapshot> {
    const known = this.databases.get(file)
    if (known) return known
    const path = join(this.folder ?? '', `${sha256(file)}.json`)
    const database = new LowSync(new SnapshotFile<Snapshot>(path), EMPTY)
    try {
      if (this.folder !== undefined) database.read()
      if (!this.isOfThisLog(database.data)) database.data = EMPTY
    } catch {
      database.data = EMPTY
    }
    this.databases.set(file, database)
    return database
  }

  private isOfThisLog({ format, stamp, seal: { size, root, offset } }: Snapshot): boolean {
    if (format !== FORMAT || size < 0 || !this.store.matches(stamp)) return false
    const [line] = this.store
      .read({ position: size, offset }, SEAL_LINE_BYTES)
      .toString('latin1', 0, SEAL_LINE_BYTES)
      .split('\n')
    const { type, data } = JSON.parse(line!)
    return type === 'seal' && data.size === size && data.root === root
  }

  private ifWritable(isWanted: boolean, write: (folder: string) => void): boolean {
    if (!isWanted || this.folder === undefined) return false
    try {
      mkdirSync(this.folder, { recursive: true })
      write(this.folder)
      return true
    } catch {
      return false
    }
  }
}
