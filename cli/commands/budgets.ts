import type { Command } from 'commander'
import { type BudgetQuery, type Budgets, type Match, readBudgets } from '../../projections/budgets.ts'
import { onCall, parseLabels, parseList } from '../options.ts'
import { printResult } from '../output.ts'
import { withAsOf, withReader } from '../reading.ts'
import { firstOf, formatCount, section, table } from '../views/format.ts'
import { viewComparison } from '../views/results.ts'
import { viewSources } from '../views/sources.ts'

export function define(command: Command): void {
  withAsOf(command)
    .summary('show what was spent against what was frozen')
    .description(
      'Show spending for each unit, with uncertain charges apart, and whether arms that should match do.',
    )
    .argument('[runs]', "a study, a run or a pattern such as 'tuning*' (default: all)")
    .option('--by <labels>', 'group by these, or none (default: phase and arm)', parseLabels)
    .option('--where <selector>', 'only these runs, such as condition=foggy')
    .option(
      '--match <arms>',
      "compare these arms in every unit (default: what the plan's claims compare)",
      parseList,
    )
    .addHelpText('after', '\nExample:\n  antelog budgets forage --match mutation,random')
  onCall<BudgetQuery>(command, ([runs], options) =>
    withReader({ ...options, about: runs }, (reader) =>
      printResult(options, readBudgets(reader, runs, options), viewBudgets),
    ),
  )
}

function viewBudgets({ by, lines, matches }: Budgets): string[][] {
  if (lines.length === 0) return [['Nothing has been spent there.']]
  const body = lines.map(({ unit, labels, runs, frozen, spent, uncertain, least, most }) => [
    unit,
    ...by.map((label) => labels[label] ?? ''),
    ...[runs, spent, uncertain].map(formatCount),
    frozen === null ? 'no limit' : formatCount(frozen),
    [...new Set([least, most])].map(formatCount).join(' to '),
  ])
  const head = ['unit', ...by, 'runs', 'spent', 'uncertain', 'frozen', 'each run']
  const uncertain = new Set(lines.flatMap(({ uncertainEvents }) => uncertainEvents))
  return [
    section('Budgets', table([head, ...body], 1 + by.length)),
    section('Charged as uncertain', firstOf([...uncertain], 10)),
    section('Arms that should match', matches.flatMap(viewMatch)),
    viewSources(
      lines.flatMap(({ events }) => events),
      'Each run is counted to its last event:',
    ),
  ]
}

function viewMatch({ claim, test, holds, comparisons }: Match): string[] {
  const word = holds === null ? 'UNKNOWN' : holds ? 'MATCH' : 'DIFFER'
  const working = comparisons.flatMap(viewComparison)
  const [first = test, ...rest] = holds ? working.filter((line) => !line.startsWith(' ')) : working
  return [`${word}${claim ? ` (claim ${claim})` : ''}  ${first}`, ...rest]
}
