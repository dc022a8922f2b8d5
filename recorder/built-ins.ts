import { existsSync, readdirSync, readFileSync } from 'node:fs'
import type { Hash } from '../events/hash.ts'
import type { CompiledStudy } from './compile.ts'

/** Written beside each built-in study's code by the build. */
export interface Manifest {
  readonly sources: Readonly<Record<string, Hash>>
  /** The hash of each file that the plan names, by its path there. It is also the copy's name. */
  readonly files: Readonly<Record<string, Hash>>
}

export const BUILT_INS = new URL('../dist/studies/', import.meta.url)

export function builtInNames(): string[] {
  return existsSync(BUILT_INS) ? readdirSync(BUILT_INS).sort() : []
}

/** Built-in studies are compiled when Antelog is built, so that they are the same bytes on every machine. */
export function findBuiltIn(name: string): CompiledStudy | undefined {
  if (!builtInNames().includes(name)) return undefined
  const read = (file: string): Buffer => readFileSync(new URL(`${name}/${file}`, BUILT_INS))
  const { sources, files }: Manifest = JSON.parse(read('manifest.json').toString())
  return { code: read('study.js').toString(), sources, readFile: (path) => read(files[path]!) }
}
