import { pipeline } from 'node:stream/promises'
import { Argument, type Command, Option } from 'commander'
import { AntelogError } from '../../events/errors.ts'
import { FORMATS, type Format, writeSheet } from '../../projections/export/formats.ts'
import { readSheet, SHEETS, type SheetName } from '../../projections/export/sheets.ts'
import { onCall } from '../options.ts'
import { printable, printResult } from '../output.ts'
import { withAsOf, withReader } from '../reading.ts'
import { counted } from '../views/format.ts'

interface Flags {
  readonly output?: string
  readonly format?: Format
}

export function define(command: Command): void {
  withAsOf(command)
    .summary('write runs, metrics or events as CSV, JSON Lines or Parquet')
    .description('Write one row for each run, episode, metric value or event, with the name of its event.')
    .addArgument(new Argument('<rows>', 'what a row is').choices(SHEETS))
    .argument('[runs]', "a study, a run or a pattern such as 'tuning*' (default: all)")
    .option('-o, --output <file>', 'the file to write (default: standard output)')
    .addOption(
      new Option(
        '--format <format>',
        "default: by the file's ending, else csv, or jsonl with --json",
      ).choices(Object.keys(FORMATS)),
    )
    .addHelpText('after', '\nExample:\n  antelog export metrics forage -o metrics.parquet')
  onCall<Flags>(command, ([name, runs], options) =>
    withReader({ ...options, about: runs }, async (reader) => {
      const { output: file, format } = options
      const sheet = readSheet(reader, name as SheetName, runs)
      if (file !== undefined) {
        const rows = await writeSheet(sheet, file, format)
        return printResult(options, { file, rows }, () => [[`Wrote ${counted(rows, 'row')} to ${file}.`]])
      }
      const pieces = FORMATS[format ?? (options.json ? 'jsonl' : 'csv')](sheet)
      if (!process.stdout.isTTY) return pipeline(pieces, process.stdout, { end: false })
      if (format === 'parquet')
        throw new AntelogError('bad-input', 'Parquet is not text. Name a file with -o')
      for (const piece of pieces) process.stdout.write(printable(`${piece}`))
    }),
  )
}
