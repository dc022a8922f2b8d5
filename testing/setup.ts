import { join } from 'node:path'
import { afterAll } from 'vitest'
import { removeScratch, scratch } from './scratch.ts'

// No test may touch the user's own key or ledger.
process.env.ANTELOG_KEY_FILE = join(scratch(), 'key.pem')
process.env.XDG_CACHE_HOME = scratch()
delete process.env.ANTELOG_LEDGER

afterAll(removeScratch)
