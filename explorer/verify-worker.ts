// One `verify`, with `workerData` as its options, off the server's thread. It runs no recorded code.
import { parentPort, workerData } from 'node:worker_threads'
import { reportError } from '../events/errors.ts'
import { verify } from '../replayer/checks.ts'
import type { Check } from './protocol.ts'

const check = await verify({ ...workerData, workers: 1 }).catch(
  (error): Check => ({ status: 'failed', fault: reportError(error, 'store-failed') }),
)
parentPort!.postMessage(check)
