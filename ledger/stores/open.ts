import { existsSync, realpathSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { AntelogError, messageOf } from '../../events/errors.ts'
import type { Store } from '../store.ts'
import { BundleStore, isBundle } from './bundle/store.ts'
import { isPresent } from './file-calls.ts'
import { FileStore, isLedgerFolder } from './files.ts'
import { isMeantForServer } from './server/address.ts'
import { ServerStore } from './server/store.ts'

export interface LedgerOption {
  /** A path or a URL. By default `ANTELOG_LEDGER`, or the nearest `.antelog`. */
  readonly ledger?: string | URL
}

const FOLDER = '.antelog'

/** The store at a path or a URL: by default `ANTELOG_LEDGER`, or the nearest `.antelog` upwards. It may not exist yet. */
export function openStore(location?: string | URL): Store {
  const given = `${location ?? (process.env.ANTELOG_LEDGER || nearestLedger())}`
  if (/^file:\/\//i.test(given)) return explaining(() => openPath(fileURLToPath(given)))
  return isMeantForServer(given) && !existsSync(given)
    ? new ServerStore(given)
    : explaining(() => openPath(given))
}

/** The same, for a reader. */
export function openExistingStore(location?: string | URL): Store {
  const store = openStore(location)
  if (explaining(() => store.exists())) return store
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
  } catch (error) {
    throw explained(error)
  } finally {
    store.close()
  }
}

function explaining<Result>(work: () => Result): Result {
  try {
    return work()
  } catch (error) {
    throw explained(error)
  }
}

/** A call that the system refuses is no verdict on the ledger. */
function explained(error: unknown): unknown {
  if (!(error instanceof Error && 'syscall' in error)) return error
  return new AntelogError(
    'store-failed',
    `a file cannot be reached: ${messageOf(error)}. Remove the cause, and try again`,
  )
}

function openPath(given: string): Store {
  const path = isPresent(given) ? realpathSync(given) : resolve(given)
  if (isBundle(path)) return new BundleStore(path)
  const inner = join(path, FOLDER)
  return new FileStore(!isLedgerFolder(path) && isPresent(inner) ? inner : path)
}

function nearestLedger(): string {
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    if (existsSync(join(folder, FOLDER))) return join(folder, FOLDER)
    if (dirname(folder) === folder) return FOLDER
  }
}
