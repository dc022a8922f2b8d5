// `npm run test:faults`: each test of faults in full, and then their counts. Arguments choose some of the files.
import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { removeScratch, scratch } from '../scratch.ts'

const ALL = ['testing/faults', 'events/encode', 'events/shortest', 'domain/claim', 'replayer/copy']

const chosen = process.argv.slice(2)
const counts = join(scratch({ counts: '' }), 'counts')
const { status } = spawnSync(
  process.execPath,
  ['node_modules/vitest/vitest.mjs', 'run', '--testTimeout=3600000', ...(chosen.length > 0 ? chosen : ALL)],
  { stdio: 'inherit', env: { FUZZ_RUNS: '20000', ...process.env, FAULT_COUNTS: counts } },
)
console.log(readFileSync(counts, 'utf8').split('\n').sort().join('\n'))
removeScratch()
process.exitCode = status ?? 1
