import type { Command } from 'commander'
import { readSeedsUsed, type SeedsUsed, type SeedUsed } from '../../projections/seeds-used.ts'
import { onCall } from '../options.ts'
import { printResult } from '../output.ts'
import { withAsOf, withReader } from '../reading.ts'
import { section, table } from '../views/format.ts'
import { describeExposure } from '../views/results.ts'

export function define(command: Command): void {
  withAsOf(command)
    .summary('show which seeds have been used, when, and by what')
    .description("Show each world's used seeds, and whether each study is their first use or a replication.")
    .argument('[study|world]', "only this world, or this study's")
  onCall(command, ([name], options) =>
    withReader(options, (reader) => printResult(options, readSeedsUsed(reader, name), viewExposure)),
  )
}

function viewExposure({ studies, uses }: SeedsUsed): string[][] {
  if (studies.length === 0) return [['No study has been frozen.']]
  const lots = Map.groupBy(uses, ({ study, namespace }) => `${study}/${namespace}`)
  const body = [...lots.values()].map((lot) => {
    const { world, study, namespace, heldOut, time = '', event } = lot[0]!
    return [world, study, `${namespace}${heldOut ? ' (held out)' : ''}`, time, event, rangesOf(lot)]
  })
  const head = ['world', 'study', 'namespace', 'first used', 'by', 'seeds']
  return [
    section('Studies', table(studies.map((study) => [study.id, study.world, describeExposure(study)]))),
    section('Seeds used', body.length > 0 ? table([head, ...body]) : ['none yet']),
  ]
}

/** `0-23, 100`. */
function rangesOf(uses: readonly SeedUsed[]): string {
  if (uses[0]!.seed === null) return `${uses.length}, which its referee keeps secret`
  const ranges: [bigint, bigint][] = []
  for (const seed of uses.map(({ seed }) => BigInt(seed!)).sort((a, b) => Number(a - b))) {
    const last = ranges.at(-1)
    if (last?.[1] === seed - 1n) last[1] = seed
    else ranges.push([seed, seed])
  }
  return ranges.map((range) => [...new Set(range)].join('-')).join(', ')
}
