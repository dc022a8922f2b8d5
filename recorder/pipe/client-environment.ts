import { delimiter, join } from 'node:path'

/** The variables of a command that may talk to `pipe`. Python finds the package `antelog` with no install. */
export function clientEnvironment(pipe: string, base = process.env): NodeJS.ProcessEnv {
  const python = join(import.meta.dirname, '../python')
  return {
    ...base,
    ANTELOG_PIPE: pipe,
    PYTHONPATH: [base.PYTHONPATH, python].filter(Boolean).join(delimiter),
  }
}
