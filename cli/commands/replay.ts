import type { Command } from 'commander'
import { AntelogError } from '../../events/errors.ts'
import { replay } from '../../replayer/checks.ts'
import type { ReplayOptions } from '../../replayer/replay.ts'
import { onCall, withAllowCode, withWorkers } from '../options.ts'
import { printResult } from '../output.ts'
import { withProgress } from '../progress.ts'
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
    const report = await withProgress((onProgress) =>
      replay(target, { ...options, command: replacement, onProgress }),
    )
    const kind = options.blind ? 'blind replay' : 'replay'
    printResult(options, report, ({ replays }) => [
      replays.flatMap((one) => (one.command ? viewCommandReplay(one) : viewReplay(one, kind))),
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
