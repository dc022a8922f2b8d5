import type { Command } from 'commander'
import { textOf } from '../../events/bytes.ts'
import { AntelogError } from '../../events/errors.ts'
import { hashLine } from '../../events/hash.ts'
import { dataTextOf } from '../../events/line.ts'
import { formatEventName } from '../../events/names.ts'
import type { DataOf } from '../../events/types.ts'
import type { CachedReader } from '../../projections/cache/reader.ts'
import { findRun, findTarget } from '../../projections/find.ts'
import { readCachedResults } from '../../projections/results.ts'
import { type RunSummary, summarizeRun } from '../../projections/run.ts'
import { readStudy } from '../../projections/study.ts'
import { readSourceTexts } from '../../recorder/frozen-sources.ts'
import { type CommonOptions, onCall } from '../options.ts'
import { print, printable, printJson, printResult } from '../output.ts'
import { withAsOf, withReader } from '../reading.ts'
import { firstOf, formatCount, formatNumber, section, table } from '../views/format.ts'
import { viewResults } from '../views/results.ts'

interface Flags extends CommonOptions {
  readonly plan?: boolean
  readonly code?: boolean
  readonly sources?: boolean
}

export function define(command: Command): void {
  withAsOf(command)
    .summary('show a study, a run or an event')
    .description("Show a study's results, a run's summary, or one event whole.")
    .argument('<name>', 'such as forage, run/tuning or run/tuning@3')
    .option('--plan', "print a study's frozen plan")
    .option('--code', "print a study's frozen code")
    .option('--sources', "print a study's files as their author wrote them")
  onCall<Flags>(command, ([name], options) =>
    withReader({ ...options, about: name }, (reader) => {
      const target = findTarget(reader, name!)
      if (target.kind === 'study') return showStudy(reader, target.id, options)
      if (options.plan || options.code || options.sources)
        throw new AntelogError(
          'bad-input',
          `--plan, --code and --sources are for a study, and ${name} is not one`,
        )
      if (target.kind === 'event') return showEvent(reader, target.name, options)
      return showRun(reader, findRun(reader, target.stream), options)
    }),
  )
}

function showStudy(reader: CachedReader, id: string, options: Flags): void {
  if (!options.plan && !options.code && !options.sources)
    return printResult(options, readCachedResults(reader, id), viewResults)
  const study = readStudy(reader, id)
  if (options.plan) return printJson(study.plan)
  if (options.sources) return printResult(options, readSourceTexts(study), viewSourceTexts)
  const code = textOf(study.code.bytes())
  if (options.json) printJson({ hash: study.code.hash, sources: study.sources, code })
  else process.stdout.write(process.stdout.isTTY ? printable(code) : code)
}

/** Indented, so that no line of a file can pass for the name of another. */
function viewSourceTexts(texts: Readonly<Record<string, string | null>>): string[][] {
  return Object.entries(texts).map(([path, text]) =>
    text === null
      ? [`${path}: the frozen code holds no text of it`]
      : section(path, text.trimEnd().replaceAll('\t', '    ').split(/\r?\n/)),
  )
}

async function showRun(reader: CachedReader, stream: string, options: Flags): Promise<void> {
  const run = summarizeRun(reader, stream)
  const { command, within } = reader.event(formatEventName(stream, 0)).data as DataOf<'run.started'>
  if (options.json || !(command || within)) return printResult(options, run, viewRun)
  // Loaded only here, which keeps the start of every other query short.
  const { readCommandRecord } = await import('../../replayer/command-record.ts')
  const { viewCommand } = await import('../views/command.ts')
  print(...viewRun(run), ...viewCommand(readCommandRecord(reader, stream)))
}

function showEvent(reader: CachedReader, name: string, options: Flags): void {
  const { line, position, stream, rev, type, prev, data } = reader.event(name)
  const event = {
    name: formatEventName(stream, rev),
    position,
    stream,
    rev,
    type,
    hash: hashLine(line),
    prev,
    data,
  }
  printResult(options, event, () => [
    section(
      `${event.name}: ${type}`,
      table([
        ['position', `${position}`],
        ['hash', event.hash],
        ['prev', prev],
      ]),
    ),
    JSON.stringify(JSON.parse(dataTextOf(line)), undefined, 2).split('\n'),
  ])
}

function viewRun(run: RunSummary): string[][] {
  const facts = [
    ['study', run.study ?? 'none: it is exploratory, and supports no claim'],
    ...Object.entries(run.labels),
    ...Object.entries({ events: run.events, episodes: run.episodes, ...run.counts }).flatMap(
      ([what, count]) => (count > 0 ? [[what, formatCount(count)]] : []),
    ),
    ['last hash', run.hash],
    ...(run.error ? [['error', run.error]] : []),
  ]
  return [
    section(`${run.stream}: ${run.status}`, table(facts)),
    section(
      'Spent',
      table(
        Object.entries(run.spent).map(([unit, count]) => [unit, formatCount(count)]),
        1,
      ),
    ),
    section('Unanswered, and charged as uncertain', firstOf(run.open, 10)),
    section(
      'Last metrics',
      table(
        Object.entries(run.metrics).map(([name, { value, event }]) => [name, formatNumber(value), event]),
      ),
    ),
    section('Outputs', table(Object.entries(run.outputs))),
    section(
      'Incumbents',
      table(Object.entries(run.incumbents).map(([lineage, id]) => [lineage, id ?? 'none'])),
    ),
  ]
}
