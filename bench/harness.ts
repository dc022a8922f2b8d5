// What the benchmarks with peers share.
import { mkdtempSync, rmSync } from 'node:fs'
import { cpus } from 'node:os'
import { join } from 'node:path'
import { Command } from 'commander'
import { buildSync } from 'esbuild'

export const DIST = join(import.meta.dirname, '../dist')

export interface Sizes {
  readonly rounds: number
  readonly scale: number
}

export function commandWithSizes(name: string, rounds: number): Command {
  return new Command(name)
    .option('--rounds <count>', 'samples of each entrant', Number, rounds)
    .option('--scale <factor>', 'a factor on every size', Number, 1)
}

export function printHeading(rounds: number): void {
  console.log(
    `Node ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}. Medians of ${rounds} rounds, with their range.`,
  )
}

/** Beside the peers, so that they resolve, and on the project's disk, since a temporary folder may never sync. */
export function scratchIn(benchmark: string): string {
  const scratch = mkdtempSync(join(benchmark, 'node_modules/.scratch-'))
  process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))
  return scratch
}

/** Returns a benchmark's `task.ts` as plain JavaScript, so that no loader adds to anyone's time or memory. */
export function buildTask(benchmark: string, scratch: string): string {
  buildSync({
    entryPoints: [join(benchmark, 'task.ts')],
    outdir: scratch,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    alias: { antelog: join(DIST, 'index.js') },
    external: [join(DIST, '*')],
  })
  return join(scratch, 'task.mjs')
}
