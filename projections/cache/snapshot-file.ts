import { randomUUID } from 'node:crypto'
import { readFileSync, renameSync, writeFileSync } from 'node:fs'
import type { SyncAdapter } from 'lowdb'
import { sha256 } from '../../events/hash.ts'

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

/** lowdb's own adapter writes aside under a fixed name, which a second process shares and a copied ledger may link elsewhere. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  const aside = `${path}.${randomUUID()}.tmp`
  writeFileSync(aside, content)
  renameSync(aside, path)
}
