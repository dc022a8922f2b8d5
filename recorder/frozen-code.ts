import { createRequire, SourceMap } from 'node:module'
import { compileFunction } from 'node:vm'
import { AntelogError } from '../events/errors.ts'
import { sourceMapOf } from './frozen-sources.ts'
import type * as Kit from './kit.ts'
import type { StudyDefinition } from './study.ts'

/** What a study's code blob exports, as a CommonJS module. This is part of format 1. */
interface BlobExports {
  readonly kit: typeof Kit
  /** Evaluates the study's modules afresh. */
  load(require: (id: string) => unknown): { default?: unknown }
}

const FILE_NAME = 'antelog-frozen-study.js'
const FRAME = /antelog-frozen-study\.js:(\d+):(\d+)/g

/** A study's code blob, compiled. Constructing it runs the blob: check that it is trusted first. */
export class FrozenCode {
  readonly kit: typeof Kit
  private readonly exports: BlobExports
  private readonly require: (id: string) => unknown
  private sourceMap: SourceMap | undefined

  constructor(private readonly code: string) {
    const module = { exports: {} as BlobExports }
    compileFunction(code, ['module'], { filename: FILE_NAME })(module)
    this.exports = module.exports
    this.kit = { ...module.exports.kit }
    const antelog = { ...this.kit, AntelogError, openLedger: refuseLedger }
    const nodeRequire = createRequire(import.meta.url)
    this.require = (id) => (id === 'antelog' ? antelog : nodeRequire(id))
  }

  /** A fresh copy of the study, so that no state can pass from one run to another. */
  instantiate(): StudyDefinition {
    const study = this.exports.load(this.require).default as StudyDefinition | undefined
    if (typeof study?.run === 'function') return study
    throw new AntelogError('bad-plan', 'expected the default export to be defineStudy({ …plan, run })')
  }

  /** The innermost line of the study's own sources in a stack trace, as `file:line:column`. */
  locate(stack: string): string | undefined {
    const payload = this.sourceMap ? undefined : sourceMapOf(this.code)
    this.sourceMap ??= payload && new SourceMap(payload)
    if (!this.sourceMap) return undefined
    for (const [, line, column] of stack.matchAll(FRAME)) {
      const entry = this.sourceMap.findEntry(Number(line) - 1, Number(column) - 1)
      if ('originalSource' in entry)
        return `${entry.originalSource}:${entry.originalLine + 1}:${entry.originalColumn + 1}`
    }
    return undefined
  }

  /** An error of the study's code in one line, with its place. */
  describe(error: unknown): string {
    if (!(error instanceof Error)) return `it threw ${String(error)}`
    const site = this.locate((error.cause instanceof Error ? error.cause : error).stack ?? '')
    return `${error instanceof AntelogError ? '' : `${error.name}: `}${error.message}${site ? ` (at ${site})` : ''}`
  }
}

function refuseLedger(): never {
  throw new AntelogError('refused', "a study's code records through its run, and may not open a ledger")
}
