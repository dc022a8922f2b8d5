import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { buildTask, DIST, scratchIn } from './harness.ts'
import type { Order } from './task.ts'

export interface Sample {
  readonly seconds: number
  readonly peakMegabytes: number
}

const COMMAND = join(DIST, 'antelog.js')
const SCRATCH = scratchIn(import.meta.dirname)
const TASK = buildTask(import.meta.dirname, SCRATCH)
process.env.ANTELOG_KEY_FILE = join(SCRATCH, 'key.pem')

const REPORT_PEAK = join(SCRATCH, 'report-peak.cjs')
writeFileSync(
  REPORT_PEAK,
  `process.on('exit', () => require('fs').writeSync(2, '\\n' + process.resourceUsage().maxRSS))`,
)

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
    TASK,
    JSON.stringify({ workload: 'main', ...order, folder }),
  ])
  if (!order.folder) remove(folder)
  return { seconds: whole ? seconds : Number(output), peakMegabytes }
}
