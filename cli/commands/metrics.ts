import { type Command, InvalidArgumentError, Option } from 'commander'
import { AntelogError } from '../../events/errors.ts'
import type { CachedReader } from '../../projections/cache/reader.ts'
import { readSeries, type Series, type SeriesQuery } from '../../projections/chart.ts'
import { type MetricsQuery, type MetricsTable, readMetrics } from '../../projections/metrics.ts'
import { type CommonOptions, onCall, parseCount, parseLabels, parseList } from '../options.ts'
import { printEach, printJsonInParts, printResult } from '../output.ts'
import { withAsOf, withReader } from '../reading.ts'
import { counted, firstOf, formatCount, section } from '../views/format.ts'
import { viewTable } from '../views/results.ts'
import { viewSources } from '../views/sources.ts'

type Flags = MetricsQuery & SeriesQuery & CommonOptions & { readonly series?: boolean }

const EXAMPLES = `
Examples:
  antelog metrics forage cargo heldOut --by condition,arm
  antelog metrics forage heldOut --contrast arm=mutation,random --by condition
  antelog metrics forage 'max(forgetting)' --where arm=mutation
  antelog metrics tuning loss --series --buckets 500`

export function define(command: Command): void {
  const ofSeries = (flags: string, help: string, parse: (text: string) => number): Option =>
    new Option(flags, help).argParser(parse).implies({ series: true })
  withAsOf(command)
    .summary('tabulate metrics, contrast arms, or print a series')
    .description(
      "Evaluate expressions over the last values of runs and episodes, or print a metric's every value.",
    )
    .argument('[runs]', "a study, a run or a pattern such as 'tuning*' (default: all)")
    .argument('[values...]', 'metrics or expressions (default: every metric)')
    .option('--by <labels>', 'group by these, such as arm,seed,episode, or none', parseLabels)
    .option('--where <selector>', "only these rows, such as 'arm=a|b, seed=3'")
    .option('--contrast <label=a,b>', 'a minus b in pairs, with the 95% t interval', parseContrast)
    .option('--over <labels>', "a contrast's independent unit (default: seed)", parseList)
    .option('--table <name>', "one of the frozen plan's tables, by the start of its name")
    .addOption(
      new Option('--series', 'every value, in the order of recording').conflicts([
        'by',
        'contrast',
        'over',
        'table',
      ]),
    )
    .addOption(ofSeries('--from <step>', "a series' first step", parseStep))
    .addOption(ofSeries('--to <step>', "a series' last step", parseStep))
    .addOption(
      ofSeries('--buckets <count>', 'thin a series to the extremes of this many stretches', (text) =>
        parseCount(text, 1),
      ),
    )
    .addHelpText('after', EXAMPLES)
  onCall<Flags>(command, ([runs, ...values], options) =>
    withReader({ ...options, about: runs }, (reader) => {
      if (options.series) return printSeries(reader, runs, values as string[], options)
      printResult(options, readMetrics(reader, runs, { ...options, values: values as string[] }), viewMetrics)
    }),
  )
}

function printSeries(
  reader: CachedReader,
  runs: string | undefined,
  metrics: string[],
  options: Flags,
): Promise<void> {
  if (metrics.length === 0)
    throw new AntelogError(
      'bad-input',
      'name the runs and a metric, as in "antelog metrics tuning loss --series"',
    )
  const series = metrics.flatMap((metric) => readSeries(reader, runs, metric, options))
  return options.json ? printJsonInParts({ series }) : printEach(viewSeries(series))
}

function viewMetrics(table: MetricsTable): string[][] {
  if (table.rows.length === 0 || table.columns.length === 0) return [['No metric has been recorded there.']]
  const unsettled = table.unsettled.map(({ run, status }) => `${run}: ${status}`)
  return [
    viewTable(table),
    section('Failed or unfinished, and counted with what they have', firstOf(unsettled, 6)),
    viewSources(table.rows.flatMap(({ events }) => events.flat())),
  ]
}

function* viewSeries(all: readonly Series[]): Generator<string> {
  if (all.length === 0) yield 'No value has been recorded there.'
  for (const [index, { run, metric, count, points }] of all.entries()) {
    if (index > 0) yield ''
    yield `${metric} in ${run}: ${points.length < count ? `${formatCount(points.length)} of ` : ''}${counted(count, 'value')}`
    const hasEpisodes = points.some(({ episode }) => episode !== null)
    const row = (episode: unknown, step: unknown, value: string, event: string): string =>
      `${hasEpisodes ? `${episode ?? ''}`.padStart(9) : ''}${`${step ?? ''}`.padStart(10)}  ${value.padStart(23)}  ${event}`
    yield row('episode', 'step', 'value', 'event')
    for (const { episode, step, value, event } of points)
      yield row(episode, step, Object.is(value, -0) ? '-0' : `${value ?? 'missing'}`, event)
  }
}

function parseContrast(text: string): MetricsQuery['contrast'] {
  const [, label, first, second] = /^([^=]+)=([^,]+),([^,]+)$/.exec(text)?.map((part) => part.trim()) ?? []
  if (label && first && second) return { label, first, second }
  throw new InvalidArgumentError('Expected a label and two of its values, such as arm=mutation,random.')
}

function parseStep(text: string): number {
  if (text.trim() !== '' && Number.isFinite(Number(text))) return Number(text)
  throw new InvalidArgumentError('Expected a number.')
}
