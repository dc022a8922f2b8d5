import { existsSync } from 'node:fs'
import type { Command } from 'commander'
import { withStore } from '../ledger/stores/open.ts'
import { CachedReader } from '../projections/cache/reader.ts'
import type { CommonOptions } from './options.ts'

export interface ReadingOptions extends CommonOptions {
  readonly asOf?: string
}

export function withAsOf(command: Command): Command {
  return command.option(
    '--as-of <moment>',
    "answer as of a position, an event's name, or a checkpoint's file",
  )
}

/** Opens the ledger for a query, which never changes the log. */
export function withReader<Result>(
  { ledger, asOf }: ReadingOptions,
  query: (reader: CachedReader) => Result | Promise<Result>,
): Promise<Result> {
  return withStore(ledger, async (store) => {
    const reader = await CachedReader.read(store)
    if (asOf === undefined) return query(reader)
    const [{ readerAsOf }, { readNote }] = await Promise.all([
      import('../projections/as-of.ts'),
      import('./trust-options.ts'),
    ])
    const isFile = !/^\d+$/.test(asOf) && existsSync(asOf)
    return query(readerAsOf(reader, isFile ? await readNote(asOf) : asOf))
  })
}
