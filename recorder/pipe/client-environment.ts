import { delimiter } from 'node:path'
import { fileURLToPath } from 'node:url'

/** The variables of a command that may talk to `pipe`. Python finds the package `antelog` with no install. */
export function clientEnvironment(pipe: string, base = process.env): NodeJS.ProcessEnv {
  const python = fileURLToPath(new URL('../python', import.meta.url))
  return {
    ...base,
    ANTELOG_PIPE: pipe,
    PYTHONPATH: [base.PYTHONPATH, python].filter(Boolean).join(delimiter),
  }
}
