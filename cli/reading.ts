import { existsSync } from 'node:fs'
import type { Command } from 'commander'
import type { LedgerReader } from '../ledger/reader.ts'
import { withStore } from '../ledger/stores/open.ts'
import { CachedReader } from '../projections/cache/reader.ts'
import { readPlan } from '../projections/study.ts'
import { versionIds } from '../projections/versions.ts'
import type { CommonOptions } from './options.ts'
import { printError } from './output.ts'

export interface ReadingOptions extends CommonOptions {
  readonly asOf?: string
}

export function withAsOf(command: Command): Command {
  return command.option(
    '--as-of <moment>',
    "answer as of a position, an event's name, or a checkpoint's file",
  )
}

/** Opens the ledger for a query, which never changes the log. `about` is the name that the user asks about. */
export function withReader<Result>(
  { ledger, asOf, about }: ReadingOptions & { readonly about?: string },
  query: (reader: CachedReader) => Result | Promise<Result>,
): Promise<Result> {
  return withStore(ledger, async (store) => {
    const reader = await CachedReader.read(store)
    if (about !== undefined) noteLaterVersions(reader, about)
    if (asOf === undefined) return query(reader)
    const [{ readerAsOf }, { readNote }] = await Promise.all([
      import('../projections/as-of.ts'),
      import('./trust-options.ts'),
    ])
    const isFile = !/^\d+$/.test(asOf) && existsSync(asOf)
    return query(readerAsOf(reader, isFile ? await readNote(asOf) : asOf))
  })
}

/** A study's plain name stays with its first version, which is often only a trial on the quick plan. */
export function noteLaterVersions(reader: LedgerReader, name: string): void {
  const [first, ...later] = versionIds(reader, name)
  if (first !== name || later.length === 0) return
  const kind = readPlan(reader, name).quick ? ', on the quick plan' : ''
  printError(`antelog: ${first} is the first version${kind}. The latest is ${later.at(-1)}.`)
}
