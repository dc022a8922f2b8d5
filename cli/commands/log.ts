import { type Command, Option } from 'commander'
import type { StoredLine } from '../../ledger/lines.ts'
import { findTarget, isPattern } from '../../projections/find.ts'
import { followLog, readLog } from '../../projections/log.ts'
import { onCall, parseCount, parseList } from '../options.ts'
import { printEach } from '../output.ts'
import { withAsOf, withReader } from '../reading.ts'
import { lineAsJson, viewLine } from '../views/events.ts'

interface Flags {
  readonly type?: readonly string[]
  readonly from?: number
  readonly limit?: number
  readonly follow?: boolean
}

export function define(command: Command): void {
  withAsOf(command)
    .summary('print events in order')
    .description(
      'Print the events of the log or of some streams. With --json, each is one line of JSON: the stored line with its position.',
    )
    .argument('[stream]', "such as run/tuning, study/forage or 'run/forage/*'")
    .option('--type <types>', 'only these types, such as commit,receipt', (text) =>
      parseList(text.toLowerCase()),
    )
    .option('--from <position>', 'begin at this position', (text) => parseCount(text))
    .option('--limit <count>', 'stop after this many', (text) => parseCount(text))
    .addOption(new Option('-f, --follow', 'go on printing events as they are sealed').conflicts('asOf'))
  onCall<Flags>(command, ([streams], { type: types, from, limit = Infinity, follow, ...options }) =>
    withReader(options, async (reader) => {
      const view = options.json ? lineAsJson : viewLine
      let left = limit
      function* viewAll(lines: Iterable<StoredLine>): Generator<string> {
        for (const line of lines) {
          if (left === 0) return
          left--
          yield view(line)
        }
      }
      const target =
        streams === undefined || isPattern(reader, streams) ? undefined : findTarget(reader, streams)
      if (target?.kind === 'event') return printEach(viewAll([reader.event(target.name)]))
      const query = { streams, types, from }
      for await (const lines of follow ? followLog(reader, query) : [readLog(reader, query)]) {
        await printEach(viewAll(lines))
        if (left === 0) return
      }
    }),
  )
}
