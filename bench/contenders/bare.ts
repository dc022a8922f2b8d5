import { generateKeyPairSync, sign } from 'node:crypto'
import { closeSync, fdatasyncSync, openSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import type { Contender } from '../workloads.ts'

/** About the bytes of a receipt, a commit and their seal. */
const BATCH_BYTES = 720

/** The floor for one signed, durable batch: no encoding, hashing, locking or checking. */
export const contender: Contender = {
  act({ folder, count }) {
    const { privateKey } = generateKeyPairSync('ed25519')
    const file = openSync(join(folder, 'log'), 'a')
    const batch = Buffer.alloc(BATCH_BYTES, 'x')
    for (let step = 0; step < count; step++) {
      batch.set(sign(null, batch.subarray(0, 96), privateKey))
      writeSync(file, batch)
      fdatasyncSync(file)
    }
    closeSync(file)
  },
}
