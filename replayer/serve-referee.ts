import { LedgerReader } from '../ledger/reader.ts'
import { type LedgerOption, openExistingStore } from '../ledger/stores/open.ts'
import { readStudy } from '../projections/study.ts'
import type { RefereeServer, ServeOptions } from '../recorder/referee/server.ts'
import { checkTrusted } from './trust.ts'

export interface RefereeOptions extends LedgerOption, ServeOptions {
  /** Run a study's code though it is neither this user's nor built in. */
  readonly allowCode?: boolean
}

/** Hosts the worlds of a frozen study, under the key that its plan names. `ledger` may be a bundle. */
export async function serveReferee(id: string, options: RefereeOptions = {}): Promise<RefereeServer> {
  const store = openExistingStore(options.ledger)
  try {
    const reader = LedgerReader.open(store, { cached: false })
    const study = readStudy(reader, id)
    checkTrusted(reader, study, options.allowCode)
    const { serveStudy } = await import('../recorder/referee/server.ts')
    const server = await serveStudy(reader, study, options)
    return { ...server, close: () => server.close().finally(() => store.close()) }
  } catch (error) {
    store.close()
    throw error
  }
}
