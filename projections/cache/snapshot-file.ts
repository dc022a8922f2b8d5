import { readFileSync } from 'node:fs'
import type { SyncAdapter } from 'lowdb'
import { sha256 } from '../../events/hash.ts'
import { replaceFile } from '../../ledger/aside.ts'

const BODY_START = '{"checksum":"","snapshot":'.length + 64

/** A JSON file for lowdb, with a checksum: nothing here is synced, so a crash can leave one that only looks whole. */
export class SnapshotFile<Data> implements SyncAdapter<Data> {
  constructor(private readonly path: string) {}

  read(): Data | null {
    const text = readFileSync(this.path, 'utf8')
    const body = text.slice(BODY_START, -1)
    return text.startsWith(`{"checksum":"${sha256(body)}"`) ? JSON.parse(body) : null
  }

  write(data: Data): void {
    const body = JSON.stringify(data)
    replaceFile(this.path, `{"checksum":"${sha256(body)}","snapshot":${body}}`)
  }
}
