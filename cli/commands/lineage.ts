import { type Command, Option } from 'commander'
import { AntelogError } from '../../events/errors.ts'
import type { CachedReader } from '../../projections/cache/reader.ts'
import * as descent from '../../projections/lineage/queries.ts'
import { type CommonOptions, onCall } from '../options.ts'
import { printEach, printJsonInParts } from '../output.ts'
import { withAsOf, withReader } from '../reading.ts'
import { viewDot, viewMermaid } from '../views/graph.ts'
import * as views from '../views/lineage.ts'

const GRAPHS = { tree: views.viewTree, dot: viewDot, mermaid: viewMermaid }

/** Each asks another question than the ancestry, so only one may be given. */
const QUESTIONS = {
  descendants: "the candidate's descendants",
  incumbent: 'the incumbents just after any event, or at the end of runs',
  rejections: 'rejections by reason',
  rollbacks: 'every rollback',
  identical: 'candidates with the same value',
  cost: "what the candidate's line of descent cost, with its rejected children",
}

type Flags = CommonOptions &
  Partial<Record<keyof typeof QUESTIONS, boolean>> & { readonly format?: keyof typeof GRAPHS | 'json' }

const EXAMPLES = `
Examples:
  antelog lineage forage/mutation/foggy/1000
  antelog lineage tuning@12 --format dot | dot -Tsvg > lineage.svg
  antelog lineage forage --rejections`

export function define(command: Command): void {
  withAsOf(command)
    .summary('tell why a candidate exists')
    .description(
      'Show the ancestors of a candidate, with the evidence, the thresholds and the decision at each gate.',
    )
    .argument('<id>', 'a candidate, or for all of theirs, a run, a study or a pattern')
    .argument('[other]', 'a second candidate: show the latest ancestors that the two share')
    .addOption(new Option('--format <format>', 'default: tree').choices([...Object.keys(GRAPHS), 'json']))
    .addHelpText('after', EXAMPLES)
  for (const [name, help] of Object.entries(QUESTIONS))
    command.addOption(
      new Option(`--${name}`, help).conflicts(Object.keys(QUESTIONS).filter((one) => one !== name)),
    )
  onCall<Flags>(command, ([id, other], options) =>
    withReader({ ...options, about: id }, (reader) => answer(reader, id!, other, options)),
  )
}

function answer(reader: CachedReader, id: string, other: string | undefined, options: Flags): Promise<void> {
  const format = options.json ? 'json' : (options.format ?? 'tree')
  const question = (Object.keys(QUESTIONS) as (keyof typeof QUESTIONS)[]).find((name) => options[name])
  if (question && other !== undefined)
    throw new AntelogError('bad-input', `--${question} takes one name, and got two`)
  const list = <Answer extends object>(
    found: Answer,
    view: (found: Answer) => Iterable<string>,
  ): Promise<void> => {
    if (format !== 'json' && format !== 'tree')
      throw new AntelogError('bad-input', `--${question} gives a list, which has no --format ${format}`)
    return format === 'json' ? printJsonInParts(found) : printEach(view(found))
  }
  const graph = (lineage: descent.Lineage): Promise<void> =>
    format === 'json' ? printJsonInParts(lineage) : printEach(GRAPHS[format](lineage))
  switch (question) {
    case 'incumbent':
      return list({ incumbents: descent.readIncumbents(reader, id) }, views.viewIncumbents)
    case 'rejections':
      return list({ reasons: descent.readRejections(reader, id) }, views.viewRejections)
    case 'rollbacks':
      return list({ rollbacks: descent.readRollbacks(reader, id) }, views.viewRollbacks)
    case 'identical':
      return list({ groups: descent.readIdentical(reader, id) }, views.viewIdentical)
    case 'cost':
      return list(descent.readLineCost(reader, id), views.viewCost)
    case 'descendants':
      return graph(descent.readDescendants(reader, id))
    default:
      return graph(
        other === undefined
          ? descent.readLineage(reader, id)
          : descent.readCommonAncestors(reader, id, other),
      )
  }
}
