import type { Command } from 'commander'
import { AntelogError } from '../../events/errors.ts'
import { studyStream } from '../../events/names.ts'
import type { LedgerReader } from '../../ledger/reader.ts'
import { replayFrom, withWholeLedger } from '../../replayer/checks.ts'
import type { ReplayOptions } from '../../replayer/replay.ts'
import { isCommandReplay } from '../../replayer/replay-command.ts'
import { onCall, withAllowCode, withWorkers } from '../options.ts'
import { printError, printResult } from '../output.ts'
import { withProgress } from '../progress.ts'
import { noteLaterVersions } from '../reading.ts'
import { viewEvidence, viewReplay } from '../views/checks.ts'
import { viewCommandReplay } from '../views/command.ts'

export function define(command: Command): void {
  withAllowCode(withWorkers(command))
    .summary('run a study or a recorded command again, and compare each event')
    .description(
      "Run a study's frozen code or a recorded command again and compare each event with the log. A divergence names the event, the field, both values and the line of code. It records nothing.",
    )
    .usage('[options] [study|stream] [-- command...]')
    .argument('[study|stream]', 'a study, or any run (default: every study)')
    .argument('[command...]', 'after --, a command that replaces the recorded one')
    .option(
      '--in-place',
      'run a command in its project, and not in a copy: it may overwrite what it wrote before',
    )
    .option('--blind', 'run the agent with no world, on the recorded answers')
    .option('--exact', "ignore the plan's tolerances")
  onCall<ReplayOptions>(command, async ([target, ...rest], options) => {
    const dashes = process.argv.indexOf('--')
    if (rest.length > 0 && rest.length !== (dashes < 0 ? 0 : process.argv.length - dashes - 1))
      throw new AntelogError(
        'bad-input',
        'expected one study or run, and any command after --: antelog replay <stream> -- <command>',
      )
    const replacement = rest.length > 0 ? (rest as string[]) : undefined
    const report = await withWholeLedger(options, (reader) => {
      if (target !== undefined) {
        noteLaterVersions(reader, target)
        noteLaterRuns(reader, target)
      }
      return withProgress((onProgress) =>
        replayFrom(reader, target, { ...options, command: replacement, onProgress }),
      )
    })
    const kind = options.blind ? 'blind replay' : 'replay'
    printResult(options, report, ({ replays }) => [
      replays.flatMap((one) => (isCommandReplay(one) ? viewCommandReplay(one) : viewReplay(one, kind))),
      ...viewEvidence(report),
    ])
    const verdicts = report.replays.map(({ verdict }) => verdict)
    const isIncomplete = report.replays.some(
      (one) => one.verdict === 'nothing to replay' || (one.command && one.incompleteRuns > 0),
    )
    const isRefused = verdicts.every((verdict) => verdict === 'not possible')
    process.exitCode = verdicts.includes('diverged') ? 1 : isRefused ? 2 : isIncomplete ? 3 : 0
  })
}

/** A script that is recorded again gets a number, and its plain name stays with the first recording. */
function noteLaterRuns({ chain: { streams } }: LedgerReader, name: string): void {
  if (streams.has(studyStream(name)) || !streams.has(`run/${name}`)) return
  let latest = 1
  while (streams.has(`run/${name}.${latest + 1}`)) latest++
  if (latest > 1)
    printError(`antelog: ${name} is the first run of that name. The latest is ${name}.${latest}.`)
}
