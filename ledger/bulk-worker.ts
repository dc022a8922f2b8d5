// The entry of the thread that writes for a loop which records in bulk. See `BulkWriter`.
import { workerData } from 'node:worker_threads'
import { type ErrorReport, reportError } from '../events/errors.ts'
import { type BulkRequest, type BulkReturn, type BulkSetup, CELL } from './bulk-writer.ts'
import type { Draft } from './draft.ts'
import { openStore } from './stores/open.ts'
import { LedgerWriter } from './writer.ts'

const { location, port, cells } = workerData as BulkSetup
const unsent: Draft[] = []
let writer: LedgerWriter | undefined
let failure: ErrorReport | undefined

function answer(request: BulkRequest): void {
  if (Array.isArray(request)) {
    unsent.push(...request)
    if (!failure) writer!.send(unsent)
  } else if (request) writer = LedgerWriter.create(openStore(location), undefined, request)
  else writer?.close()
}

port.on('message', (request: BulkRequest) => {
  try {
    answer(request)
  } catch (error) {
    // A later failure may be one that forbids writing on, where the first was only a busy lock.
    failure = reportError(error, 'store-failed')
    Atomics.store(cells, CELL.hasFailed, 1)
  }
  if (request === null) {
    port.postMessage({ chain: writer?.chain, unsent: unsent.splice(0), failure } satisfies BulkReturn)
    writer = undefined
    failure = undefined
  }
  Atomics.add(cells, CELL.answered, 1)
  Atomics.notify(cells, CELL.answered)
})
Atomics.store(cells, CELL.isReady, 1)
