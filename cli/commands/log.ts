import type { Command } from 'commander'
import { AntelogError } from '../../events/errors.ts'
import { typeOfLine } from '../../events/line.ts'
import { studyStream, suggest } from '../../events/names.ts'
import { EVENT_TYPES, lookUpType } from '../../events/types.ts'
import type { StoredLine } from '../../ledger/lines.ts'
import type { LedgerReader } from '../../ledger/reader.ts'
import { findTarget } from '../../projections/find.ts'
import { onCall, parseCount } from '../options.ts'
import { printEach } from '../output.ts'
import { withReader } from '../reading.ts'
import { lineAsJson, viewLine } from '../views/events.ts'

interface Flags {
  readonly type?: readonly string[]
  readonly limit?: number
}

export function define(command: Command): void {
  command
    .summary('print events in order')
    .description(
      'Print the events of the log or of one stream. With --json, each is one line of JSON: the stored line with its position.',
    )
    .argument('[stream]', 'such as run/tuning or study/forage')
    .option('--type <types>', 'only these types, such as commit,receipt', parseTypes)
    .option('--limit <count>', 'stop after this many', (text) => parseCount(text))
  onCall<Flags>(command, ([name], options) =>
    withReader(options, (reader) =>
      printEach(selected(linesOf(reader, name), options, options.json ? lineAsJson : viewLine)),
    ),
  )
}

function linesOf(reader: LedgerReader, name: string | undefined): Iterable<StoredLine> {
  if (name === undefined) return reader.log()
  const target = findTarget(reader, name)
  if (target.kind === 'event') return [reader.event(target.name)]
  return reader.lines(target.kind === 'study' ? studyStream(target.id) : target.stream)
}

function* selected(
  lines: Iterable<StoredLine>,
  { type, limit = Infinity }: Flags,
  view: (line: StoredLine) => string,
): Generator<string> {
  let count = 0
  for (const stored of lines) {
    if (count >= limit) return
    if (type && !type.includes(typeOfLine(stored.line))) continue
    count++
    yield view(stored)
  }
}

function parseTypes(text: string): string[] {
  const types = text.split(',').map((type) => type.trim().toLowerCase())
  const stray = types.find((type) => !lookUpType(type))
  if (stray === undefined) return types
  const known = Object.values(EVENT_TYPES).flatMap(Object.keys)
  throw new AntelogError(
    'bad-input',
    `there is no event type ${JSON.stringify(stray)}.${suggest(stray, known)}`,
  )
}
