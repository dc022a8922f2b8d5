import { join } from 'node:path'
import envPaths from 'env-paths'
import { sha256 } from '../events/hash.ts'

export function configFolder(): string {
  return envPaths('antelog', { suffix: '' }).config
}

/** For a ledger that is not a folder, and so has no `cache/` of its own. */
export function userCacheOf(name: string): string {
  return join(envPaths('antelog', { suffix: '' }).cache, 'ledgers', sha256(name))
}
