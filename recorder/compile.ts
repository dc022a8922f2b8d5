import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename, dirname, resolve } from 'node:path'
import type { BuildFailure, Message } from 'esbuild'
import { AntelogError } from '../events/errors.ts'
import { type Hash, sha256 } from '../events/hash.ts'
import { builtFile } from '../ledger/built.ts'
import type { StudyDefinition } from './study.ts'

/** A study's file and all that it imports, as one blob. */
export interface CompiledStudy {
  readonly code: string
  /** By path from the study's folder. */
  readonly sources: Readonly<Record<string, Hash>>
  /** The plan, where it is a file of data and no part of the code. */
  readonly definition?: StudyDefinition
  /** Reads a file that the plan names. */
  readFile(path: string): Uint8Array
  /** Loads a package as the study's file would find it. */
  require(name: string): unknown
}

/** The same sources give the same bytes wherever they lie: every path is relative to the study's folder. */
export async function compileStudy(file: string): Promise<CompiledStudy> {
  const { build } = await import('esbuild')
  const folder = dirname(resolve(file))
  const kit = readFileSync(builtFile('kit.js'), 'utf8')
  const built = await build({
    absWorkingDir: folder,
    entryPoints: [`./${basename(file)}`],
    outfile: 'study.js',
    bundle: true,
    write: false,
    metafile: true,
    sourcemap: 'inline',
    format: 'cjs',
    platform: 'node',
    target: 'node26',
    charset: 'utf8',
    logLevel: 'silent',
    logOverride: { 'empty-import-meta': 'error' },
    plugins: [
      {
        name: 'kit',
        setup: (plugin) => plugin.onResolve({ filter: /^antelog$/ }, () => ({ external: true })),
      },
    ],
    banner: {
      js: `"use strict";\n${kit}module.exports = { kit, load(require) { const module = { exports: {} }, exports = module.exports;`,
    },
    footer: { js: 'return module.exports; } };' },
  }).catch((failure: BuildFailure) => {
    throw failure.errors?.[0] ? compileError(file, failure.errors[0]) : failure
  })
  const readFile = (path: string): Uint8Array => readFileSync(resolve(folder, path))
  const sources = Object.fromEntries(
    Object.keys(built.metafile.inputs).map((path) => [path, sha256(readFile(path))]),
  )
  return { code: built.outputFiles[0]!.text, sources, readFile, require: createRequire(resolve(file)) }
}

function compileError(file: string, { location, text }: Message): AntelogError {
  const place = location ? `${location.file}:${location.line}:${location.column + 1}` : file
  const cause = /"cjs" output format/.test(text)
    ? 'a study can use neither top-level await nor import.meta'
    : text
  return new AntelogError('bad-plan', `${place}: ${cause}`)
}
