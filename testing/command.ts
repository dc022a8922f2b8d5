import { type ChildProcess, spawn, spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { scratch } from './scratch.ts'

export const COMMAND = join(import.meta.dirname, '../dist/antelog.js')
/** The built library, for scripts that tests write to import. */
export const LIBRARY = new URL('../dist/index.js', import.meta.url).href

export interface Exit {
  status: number | null
  stdout: string
  stderr: string
  /** Standard output, parsed. */
  readonly json: any
}

export interface CallOptions {
  cwd?: string
  env?: Record<string, string | undefined>
}

export function start(
  program: string,
  args: string[],
  { cwd, env }: CallOptions = {},
): { child: ChildProcess; exit: Promise<Exit> } {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env } })
  let [stdout, stderr] = ['', '']
  child.stdout.setEncoding('utf8').on('data', (text) => {
    stdout += text
  })
  child.stderr.setEncoding('utf8').on('data', (text) => {
    stderr += text
  })
  const exit = new Promise<Exit>((resolve, reject) => {
    child.on('error', reject)
    child.on('close', (status) =>
      resolve({
        status,
        stdout,
        stderr,
        get json() {
          return JSON.parse(stdout)
        },
      }),
    )
  })
  return { child, exit }
}

/** Calls the built command, as a user would. */
export function antelog(args: string[], options?: CallOptions): Promise<Exit> {
  return start(process.execPath, [COMMAND, ...args], options).exit
}

/** Runs a study into a new ledger with the built command, and returns the ledger's path and the results. */
export async function record(study: string, ...flags: string[]): Promise<{ ledger: string; results: any }> {
  const ledger = join(scratch(), '.antelog')
  const exit = await antelog(['run', study, '--ledger', ledger, '--json', ...flags])
  if (exit.status !== 0) throw new Error(`antelog run ${study} exited with ${exit.status}: ${exit.stderr}`)
  return { ledger, results: exit.json }
}

/** Why a test must skip for want of `what`. In CI that is an error instead. */
export function lacking(what: string, isPresent: boolean): string | undefined {
  if (isPresent) return undefined
  if (process.env.CI) throw new Error(`CI requires ${what}`)
  return `needs ${what}`
}

export function lackingProgram(name: string): string | undefined {
  return lacking(name, !spawnSync(name, ['--version']).error)
}

export function lackingGit(): string | undefined {
  return lackingProgram('git')
}
