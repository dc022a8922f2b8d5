import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { encodeValue } from '../events/encode.ts'
import { type Hash, sha256 } from '../events/hash.ts'
import type { Plan } from '../events/plan.ts'
import { builtFile } from '../ledger/built.ts'
import type { CompiledStudy } from './compile.ts'

/** Written beside each built-in study's code by the build. */
export interface Manifest {
  readonly sources: Readonly<Record<string, Hash>>
  /** The hash of each file that the plan names, by its path there. It is also the copy's name. */
  readonly files: Readonly<Record<string, Hash>>
  /** The `studyHash` of the full plan and of the quick one. */
  readonly studies: readonly Hash[]
}

const BUILT_INS = builtFile('studies/')

export function builtInNames(): string[] {
  return existsSync(BUILT_INS) ? readdirSync(BUILT_INS).sort() : []
}

/** Built-in studies are compiled when Antelog is built, so that they are the same bytes on every machine. */
export function findBuiltIn(name: string): CompiledStudy | undefined {
  if (!builtInNames().includes(name)) return undefined
  const read = (file: string): Buffer => readBuiltIn(name, file)
  const { sources, files }: Manifest = manifestOf(name)
  return {
    code: read('study.js').toString(),
    sources,
    readFile: (path) => read(files[path]!),
    require: createRequire(import.meta.url),
  }
}

export function studyHash(plan: Plan, code: Hash | undefined): Hash {
  return sha256(encodeValue({ plan, code }))
}

/** The plan must be the built-in one too, since a parameter may name a command. A referee's key cannot. */
export function isBuiltIn({ referee: _referee, ...plan }: Plan, code: Hash | undefined): boolean {
  return builtInNames().includes(plan.name) && manifestOf(plan.name).studies.includes(studyHash(plan, code))
}

function manifestOf(name: string): Manifest {
  return JSON.parse(readBuiltIn(name, 'manifest.json').toString())
}

function readBuiltIn(name: string, file: string): Buffer {
  return readFileSync(new URL(`${name}/${file}`, BUILT_INS))
}
