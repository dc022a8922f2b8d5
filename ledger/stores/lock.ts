import { openSync } from 'node:fs'
import { createRequire } from 'node:module'
import { sleep } from '../sleep.ts'
import { closeQuietly } from './file-calls.ts'

type Native = typeof import('fs-native-extensions')

// One byte far past the end of the file, since a lock on Windows would also keep readers out.
const LOCKED_BYTE = 2 ** 50
const LONGEST_PAUSE_MS = 2

let loaded: Native | undefined

/** Readers never lock, so they never load the native module. */
function native(): Native {
  loaded ??= createRequire(import.meta.url)('fs-native-extensions') as Native
  return loaded
}

/** An operating-system lock, which is released at once when its holder dies. */
export class FileLock {
  private readonly descriptor: number

  constructor(path: string, flags: 'r+' | 'a') {
    this.descriptor = openSync(path, flags)
  }

  /** False if another holds the lock for all of `waitMs`. */
  acquire(waitMs: number): boolean {
    const deadline = performance.now() + waitMs
    for (let pauseMs = 0.05; !native().tryLock(this.descriptor, LOCKED_BYTE, 1); pauseMs *= 2) {
      if (performance.now() >= deadline) return false
      sleep(Math.min(pauseMs, LONGEST_PAUSE_MS))
    }
    return true
  }

  release(): void {
    native().unlock(this.descriptor, LOCKED_BYTE, 1)
  }

  close(): void {
    closeQuietly(this.descriptor)
  }
}
