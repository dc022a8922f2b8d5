// A sheet as the pieces of a file, in bounded memory.

import { createWriteStream } from 'node:fs'
import { extname } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { stringify } from 'csv-stringify/sync'
import { ByteWriter, ParquetWriter } from 'hyparquet-writer'
import { AntelogError } from '../../events/errors.ts'
import { writeOutput } from '../../ledger/aside.ts'
import type { Cell, Column, Sheet } from './sheets.ts'

export const FORMATS = { csv: csvPieces, jsonl: jsonPieces, parquet: parquetPieces }
export type Format = keyof typeof FORMATS

const TEXT_ROWS = 1024
const GROUP_ROWS = 65_536
const MOST_CHARACTERS = 16 * 1024 * 1024

function formatOf(path: string): Format {
  const extension = extname(path).slice(1).toLowerCase().replace('ndjson', 'jsonl')
  if (Object.hasOwn(FORMATS, extension)) return extension as Format
  throw new AntelogError('bad-input', `${path} does not end in .csv, .jsonl or .parquet. Name the format`)
}

/** The file appears whole or not at all. Returns the number of rows. */
export async function writeSheet(sheet: Sheet, path: string, format = formatOf(path)): Promise<number> {
  let count = 0
  function* counted(): Generator<readonly Cell[]> {
    for (const row of sheet.rows) {
      count++
      yield row
    }
  }
  await writeOutput(path, (aside) =>
    pipeline(FORMATS[format]({ ...sheet, rows: counted() }), createWriteStream(aside)),
  )
  return count
}

function* csvPieces({ columns, rows }: Sheet): Generator<string> {
  const options = { escape_formulas: true, cast: { number: numberText } }
  yield stringify([columns.map(({ name }) => name)], options)
  for (const lot of lotsOf(rows, TEXT_ROWS)) yield stringify(lot, options)
}

/** JSON has no NaN or infinity. As text in a column of numbers, pandas reads them as what they are. */
function* jsonPieces({ columns, rows }: Sheet): Generator<string> {
  const keys = columns.map(({ name }) => `${JSON.stringify(name)}:`)
  const fieldOf = (cell: Cell, index: number): string => {
    if (typeof cell === 'number')
      return keys[index] + (Number.isFinite(cell) ? numberText(cell) : `"${cell}"`)
    return keys[index] + (columns[index]!.type === 'json' ? `${cell}` : JSON.stringify(cell))
  }
  for (const lot of lotsOf(rows, TEXT_ROWS))
    yield lot.map((row) => `{${row.map(fieldOf).join(',')}}\n`).join('')
}

function* parquetPieces({ columns, rows }: Sheet): Generator<Uint8Array> {
  const bytes = new ByteWriter()
  const take = (): Uint8Array => {
    const piece = bytes.getBytes().slice()
    bytes.index = 0
    return piece
  }
  const schema = [{ name: 'root', num_children: columns.length }, ...columns.map(elementOf)]
  const writer = new ParquetWriter({ writer: bytes, schema })
  for (const lot of lotsOf(rows, GROUP_ROWS)) {
    const columnData = columns.map(({ name, type }, index) => ({
      name,
      data: lot.map((row) => (type === 'count' ? BigInt(row[index]!) : row[index])),
      // A dictionary would take -0 for 0.
      encoding: type === 'number' ? ('PLAIN' as const) : undefined,
    }))
    writer.write({ columnData, rowGroupSize: GROUP_ROWS })
    yield take()
  }
  writer.finish()
  yield take()
}

function elementOf({ name, type }: Column): ConstructorParameters<typeof ParquetWriter>[0]['schema'][number] {
  const element = { name, repetition_type: 'OPTIONAL' } as const
  if (type === 'count' || type === 'number')
    return { ...element, type: type === 'count' ? 'INT64' : 'DOUBLE' }
  return { ...element, type: 'BYTE_ARRAY', converted_type: 'UTF8' }
}

function numberText(number: number): string {
  return Object.is(number, -0) ? '-0.0' : `${number}`
}

function* lotsOf(rows: Sheet['rows'], size: number): Generator<(readonly Cell[])[]> {
  let lot: (readonly Cell[])[] = []
  let characters = 0
  for (const row of rows) {
    for (const cell of row) if (typeof cell === 'string') characters += cell.length
    if (lot.push(row) < size && characters < MOST_CHARACTERS) continue
    yield lot
    lot = []
    characters = 0
  }
  if (lot.length > 0) yield lot
}
