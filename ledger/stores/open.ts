import { existsSync, realpathSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { AntelogError } from '../../events/errors.ts'
import type { Store } from '../store.ts'
import { FileStore, isLedgerFolder } from './files.ts'

const FOLDER = '.antelog'

/** The store at a path or a URL: by default `ANTELOG_LEDGER`, or the nearest `.antelog` upwards. It may not exist yet. */
export function openStore(location?: string | URL): Store {
  const given = `${location ?? (process.env.ANTELOG_LEDGER || nearestLedger())}`
  const scheme = /^([a-z][a-z0-9+.-]+):\/\//i.exec(given)?.[1]?.toLowerCase()
  if (scheme === undefined) return openPath(given)
  if (scheme === 'file') return openPath(fileURLToPath(given))
  throw new AntelogError('bad-input', `there is no store for ${scheme}:// URLs. Give a path`)
}

/** The same, for a reader. */
export function openExistingStore(location?: string | URL): Store {
  const store = openStore(location)
  if (store.exists()) return store
  store.close()
  throw new AntelogError(
    'not-found',
    `there is no ledger at ${store.name}. Name one with --ledger, or record a study with "antelog run"`,
  )
}

export async function withStore<Result>(
  location: string | URL | undefined,
  work: (store: Store) => Result | Promise<Result>,
): Promise<Result> {
  const store = openExistingStore(location)
  try {
    return await work(store)
  } finally {
    store.close()
  }
}

function openPath(given: string): Store {
  const path = existsSync(given) ? realpathSync(given) : resolve(given)
  const inner = join(path, FOLDER)
  return new FileStore(!isLedgerFolder(path) && existsSync(inner) ? inner : path)
}

function nearestLedger(): string {
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    if (existsSync(join(folder, FOLDER))) return join(folder, FOLDER)
    if (dirname(folder) === folder) return FOLDER
  }
}
