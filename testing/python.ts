import { join } from 'node:path'
import { type CallOptions, type Exit, lacking, start } from './command.ts'

export const PYTHON = process.env.ANTELOG_PYTHON ?? ''
export const PYTHON_FOLDER = join(import.meta.dirname, '../python')

/** Why a test that needs Python must skip, if it must. */
export const lackingPython = lacking(
  'ANTELOG_PYTHON, which `source .ci/setup/python.sh` installs and sets',
  PYTHON !== '',
)

/** Calls Python with the package `antelog` on its path. */
export function python(args: string[], { cwd, env }: CallOptions = {}): Promise<Exit> {
  return start(PYTHON, args, { cwd, env: { PYTHONPATH: PYTHON_FOLDER, ...env } }).exit
}
