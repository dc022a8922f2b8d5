// What is recorded of a command's surroundings. Nothing is taken that is not named here or by the user.
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { AntelogError } from '../../events/errors.ts'
import { blob } from '../../events/marks.ts'
import { holdsSecret, redact, redactArguments, redactVariable } from '../../events/redact.ts'
import type { DataOf } from '../../events/types.ts'
import { hostVersions } from '../versions.ts'
import { isFile, type Project, pathInArgument } from './project.ts'

export type Command = NonNullable<DataOf<'run.started'>['command']>

/** The JSON in a command's `text` blob. */
export interface CommandText {
  readonly args: readonly string[]
  /** Set where a secret was taken out of `args`, which then cannot be run as they stand. */
  readonly redacted?: boolean
  readonly variables: Readonly<Record<string, string>>
  readonly remote?: string
}

export interface CaptureOptions {
  /** Files or folders that the command reads, beside those in its arguments. */
  readonly input?: readonly string[]
  readonly output?: readonly string[]
  /** Variables to record, beside `VARIABLES`. */
  readonly env?: readonly string[]
}

/** Variables that are known to change results, and hold no secret. */
export const VARIABLES = [
  ...['PYTHONHASHSEED', 'OMP_NUM_THREADS', 'MKL_NUM_THREADS', 'OPENBLAS_NUM_THREADS'],
  ...['CUDA_VISIBLE_DEVICES', 'CUBLAS_WORKSPACE_CONFIG', 'TZ', 'LANG', 'LC_ALL', 'NODE_ENV'],
]

export async function captureCommand(
  args: readonly string[],
  project: Project,
  options: CaptureOptions,
): Promise<Command> {
  const { input = [], output = [], env = [] } = options
  const absent = input.find((path) => !existsSync(path))
  if (absent !== undefined) throw new AntelogError('not-found', `there is no input ${absent}`)
  const outputs = output.map((path) => project.nameOf(path))
  const named = pathsIn(args, project).filter(
    (path) => isFile(path) && !outputs.includes(project.nameOf(path)),
  )
  const text: CommandText = {
    args: redactArguments(args),
    redacted: holdsSecret(args) || undefined,
    variables: variablesOf([...VARIABLES, ...env]),
    remote: redact(git('config', '--get', 'remote.origin.url') ?? '') || undefined,
  }
  return {
    text: blob(JSON.stringify(text)),
    folder: project.nameOf('.'),
    files: project.hashes([...named, ...(await importsOf(named)), ...input]),
    outputs,
    versions: hostVersions(),
    git: gitState(),
  }
}

/** The arguments that may be paths. The program counts only where it is the project's own. */
export function pathsIn(args: readonly string[], project: Project): string[] {
  const shown = redactArguments(args)
  const isCounted = (arg: string, at: number): boolean =>
    arg === shown[at] && (at > 0 || (arg.includes('/') && project.holds(arg)))
  return args.filter(isCounted).map(pathInArgument)
}

export function variablesOf(names: readonly string[]): Record<string, string> {
  const present = names.filter((name) => process.env[name] !== undefined)
  return Object.fromEntries(present.map((name) => [name, redactVariable(name, process.env[name]!)]))
}

/** The ledger changes with every run, so it does not make the tree dirty. */
export function gitState(): Command['git'] {
  const status = git('status', '--porcelain', '--', ':/', ':(top,exclude,glob)**/.antelog/**')
  if (status === undefined) return undefined
  return { commit: git('rev-parse', '--verify', '--quiet', 'HEAD'), dirty: status !== '' }
}

function git(...args: string[]): string | undefined {
  const { status, stdout } = spawnSync('git', ['--no-optional-locks', ...args], {
    encoding: 'utf8',
    maxBuffer: Number.POSITIVE_INFINITY,
  })
  return status === 0 ? stdout.trim() : undefined
}

/** The local modules that JavaScript files import. A file that does not compile is its command's to report. */
async function importsOf(paths: readonly string[]): Promise<string[]> {
  const scripts = paths.filter((path) => /\.[cm]?[jt]sx?$/.test(path)).map((path) => resolve(path))
  if (scripts.length === 0) return []
  const { build } = await import('esbuild')
  const folder = dirname(scripts[0]!)
  const built = await build({
    absWorkingDir: folder,
    entryPoints: scripts,
    outdir: 'unused',
    write: false,
    metafile: true,
    bundle: true,
    packages: 'external',
    external: ['file:*'],
    platform: 'node',
    format: 'esm',
    logLevel: 'silent',
  }).catch(() => undefined)
  return Object.keys(built?.metafile?.inputs ?? {}).map((path) => resolve(folder, path))
}
