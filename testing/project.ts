import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { antelog, type CallOptions } from './command.ts'
import { rawRuns } from './events.ts'
import { PYTHON } from './python.ts'
import { scratch } from './scratch.ts'

/** A user's folder with these files, in which `python` is the tests' own. */
export function project(files: Record<string, string | Uint8Array> = {}) {
  const cwd = scratch(files)
  const ledger = join(cwd, '.antelog')
  const PATH = PYTHON ? `${dirname(PYTHON)}:${process.env.PATH}` : process.env.PATH
  return {
    cwd,
    ledger,
    env: { PATH },
    call: (args: string[], env?: CallOptions['env']) => antelog(args, { cwd, env: { PATH, ...env } }),
    events: (stream: string) => rawRuns(ledger).get(stream)!,
    read: (name: string) => readFileSync(join(cwd, name), 'utf8'),
    /** The log and every blob. */
    stored: () =>
      ['log', 'blobs']
        .flatMap((name) => readdirSync(join(ledger, name), { recursive: true, withFileTypes: true }))
        .flatMap((entry) => (entry.isFile() ? readFileSync(join(entry.parentPath, entry.name), 'utf8') : []))
        .join(''),
  }
}
