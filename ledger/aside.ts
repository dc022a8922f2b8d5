// Files that appear whole or not at all. A ledger's own must also outlast a power cut: see stores/durable.ts.
import { randomUUID } from 'node:crypto'
import { renameSync, writeFileSync } from 'node:fs'
import { rename, rm } from 'node:fs/promises'
import { AntelogError, pathFaultOf } from '../events/errors.ts'

/** Not a fixed name, which a second process would share, and which a copied ledger could link elsewhere. */
export function asideOf(path: string): string {
  return `${path}.${randomUUID()}.tmp`
}

export function replaceFile(path: string, content: string | Uint8Array): void {
  const aside = asideOf(path)
  writeFileSync(aside, content)
  renameSync(aside, path)
}

/** For a file that the user named. What was there before stays unless `write` succeeds. */
export async function writeOutput(path: string, write: (aside: string) => Promise<void>): Promise<void> {
  const aside = asideOf(path)
  try {
    await write(aside)
    await rename(aside, path)
  } catch (error) {
    await rm(aside, { force: true }).catch(() => {})
    if (error instanceof AntelogError) throw error
    throw new AntelogError(
      'bad-input',
      `${path} cannot be written: ${pathFaultOf(error).replaceAll(aside, path)}`,
    )
  }
}
