import { createHash } from 'node:crypto'
import { closeSync, existsSync, openSync, readdirSync, readSync, type Stats, statSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import type { Hash } from '../../events/hash.ts'

const CHUNK_BYTES = 1024 * 1024

/** A replay's copy of a project has none of these. */
export const LEFT_OUT = ['.antelog', '__pycache__']

/** The folder that a command's paths are recorded from, and that its replay copies. */
export class Project {
  constructor(readonly root: string) {}

  /** The nearest git work tree, or else the nearest folder with a `.antelog`, or else `folder` itself. */
  static around(folder = process.cwd()): Project {
    return new Project(findUpwards(folder, '.git') ?? findUpwards(folder, '.antelog') ?? folder)
  }

  /** A path as it is recorded. */
  nameOf(path: string): string {
    return relative(this.root, resolve(path)).split(sep).join('/') || '.'
  }

  pathOf(name: string): string {
    return resolve(this.root, name)
  }

  holds(path: string): boolean {
    const inner = relative(this.root, resolve(path))
    return inner.split(sep)[0] !== '..' && !isAbsolute(inner)
  }

  /** Each of these files that exists, and every file in each of these folders. */
  filesIn(paths: readonly string[], isLeftOut = (name: string): boolean => name === '.antelog'): string[] {
    const found = [...paths]
    for (const folder of found) {
      if (!statOf(folder)?.isDirectory()) continue
      for (const name of readdirSync(folder)) if (!isLeftOut(name)) found.push(join(folder, name))
    }
    return found.filter(isFile)
  }

  hashes(paths: readonly string[]): Record<string, Hash> {
    return Object.fromEntries(this.filesIn(paths).map((path) => [this.nameOf(path), hashFile(path)]))
  }
}

/** Installed packages and git's own files are large, and a script only reads them. */
export function isInstalled(folder: string): boolean {
  const isEnvironment = ['pyvenv.cfg', 'conda-meta'].some((mark) => existsSync(join(folder, mark)))
  return isEnvironment || ['.git', 'node_modules'].includes(basename(folder))
}

/** Those of the `declared` paths that neither are nor hold one of the `written` files. */
export function unwrittenOf(
  project: Project,
  declared: readonly string[],
  written: Readonly<Record<string, Hash>>,
): string[] {
  const paths = Object.keys(written).map((name) => project.pathOf(name))
  return declared.filter((output) => !paths.some((path) => new Project(output).holds(path)))
}

/** The nearest folder, from `folder` upwards, that holds `name`. */
export function findUpwards(folder: string, name: string): string | undefined {
  if (existsSync(join(folder, name))) return folder
  return dirname(folder) === folder ? undefined : findUpwards(dirname(folder), name)
}

/** Nothing for any text that names no file, such as a script given as an argument. */
export function statOf(path: string): Stats | undefined {
  return existsSync(path) ? statSync(path) : undefined
}

export function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false
}

/** What an argument may be the path of: itself, or what follows the `=` of `--out=model.pt`. */
export function pathInArgument(arg: string): string {
  return arg.replace(/^[\w.-]+=/, '')
}

function hashFile(path: string): Hash {
  const [hash, chunk, file] = [createHash('sha256'), Buffer.allocUnsafe(CHUNK_BYTES), openSync(path, 'r')]
  try {
    for (let bytes = readSync(file, chunk); bytes > 0; bytes = readSync(file, chunk))
      hash.update(chunk.subarray(0, bytes))
    return hash.digest('hex')
  } finally {
    closeSync(file)
  }
}
