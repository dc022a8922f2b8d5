import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { buildSync } from 'esbuild'
import type { Order } from './task.ts'

export interface Sample {
  readonly seconds: number
  readonly peakMegabytes: number
}

const HERE = fileURLToPath(new URL('.', import.meta.url))
const COMMAND = join(HERE, '../dist/antelog.js')

// Beside the peers, so that they resolve, and on the project's disk, since a temporary folder may never sync.
const SCRATCH = mkdtempSync(join(HERE, 'node_modules/.scratch-'))
process.on('exit', () => rmSync(SCRATCH, { recursive: true, force: true }))
process.env.ANTELOG_KEY_FILE = join(SCRATCH, 'key.pem')

const REPORT_PEAK = join(SCRATCH, 'report-peak.cjs')
writeFileSync(
  REPORT_PEAK,
  `process.on('exit', () => require('fs').writeSync(2, '\\n' + process.resourceUsage().maxRSS))`,
)

// Plain JavaScript, so that no TypeScript loader adds to anyone's time or memory.
buildSync({
  entryPoints: [join(HERE, 'task.ts')],
  outdir: SCRATCH,
  outExtension: { '.js': '.mjs' },
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
  alias: { antelog: join(HERE, '../dist/index.js') },
  external: [join(HERE, '../dist/*')],
})

export function newFolder(): string {
  return mkdtempSync(join(SCRATCH, 'data-'))
}

export function remove(path: string): void {
  rmSync(path, { recursive: true, force: true })
}

/** A whole Node process, from its start to its exit. */
export function timeNode(args: readonly string[]): Sample & { readonly output: string } {
  const startedMs = performance.now()
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--require', REPORT_PEAK, ...args], {
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  })
  const seconds = (performance.now() - startedMs) / 1000
  if (status !== 0) throw new Error(`node ${args.join(' ')} failed:\n${stdout}${stderr}`)
  return { seconds, peakMegabytes: Number(stderr.trim().split('\n').at(-1)) / 1024, output: stdout }
}

export function timeCommand(ledger: string, ...args: string[]): Sample {
  return timeNode([COMMAND, ...args, '--ledger', ledger])
}

/** With no `folder`, it works in a new one and removes it. With `whole`, the time includes starting Node. */
export function timeTask(
  order: Omit<Order, 'folder' | 'workload'> & Partial<Order>,
  { whole = false } = {},
): Sample {
  const folder = order.folder ?? newFolder()
  const { output, seconds, peakMegabytes } = timeNode([
    join(SCRATCH, 'task.mjs'),
    JSON.stringify({ workload: 'main', ...order, folder }),
  ])
  if (!order.folder) remove(folder)
  return { seconds: whole ? seconds : Number(output), peakMegabytes }
}
