// One `verify`, with `workerData` as its options, off the server's thread. It runs no recorded code.
import { parentPort, workerData } from 'node:worker_threads'
import { verify } from '../replayer/checks.ts'

parentPort!.postMessage(await verify({ ...workerData, workers: 1 }))
