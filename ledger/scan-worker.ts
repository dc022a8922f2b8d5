// The entry of a thread that scans chunks of a log. Its data says whether the scan is deep.

import { parentPort, workerData } from 'node:worker_threads'
import { bufferOf } from '../events/bytes.ts'
import type { Chunk } from './chunks.ts'
import { scanChunk } from './scan.ts'

parentPort!.on('message', (chunk: Chunk) => {
  const bytes = bufferOf(chunk.bytes)
  parentPort!.postMessage(scanChunk({ ...chunk, bytes }, workerData as boolean))
  // This frees the copy now, and not at the next collection.
  ;(chunk.bytes.buffer as ArrayBuffer).transfer(0)
})
