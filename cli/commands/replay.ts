import type { Command } from 'commander'
import { replay } from '../../replayer/checks.ts'
import type { ReplayOptions } from '../../replayer/replay.ts'
import { onCall, withAllowCode, withWorkers } from '../options.ts'
import { printResult } from '../output.ts'
import { withProgress } from '../progress.ts'
import { viewEvidence, viewReplay } from '../views/checks.ts'

export function define(command: Command): void {
  withAllowCode(withWorkers(command))
    .summary('run the frozen code again, and compare each event')
    .description(
      'Run the frozen code again and compare each event with the log. A divergence names the event, the field, both values and the line of code. It records nothing.',
    )
    .argument('[study|stream]', 'a study, or one of its runs (default: every study)')
    .option('--blind', 'run the agent with no world, on the recorded answers')
    .option('--exact', "ignore the plan's tolerances")
  onCall<ReplayOptions>(command, async ([target], options) => {
    const report = await withProgress((onProgress) => replay(target, { ...options, onProgress }))
    const kind = options.blind ? 'blind replay' : 'replay'
    printResult(options, report, ({ replays }) => [
      replays.flatMap((one) => viewReplay(one, kind)),
      ...viewEvidence(report),
    ])
    const verdicts = report.replays.map(({ verdict }) => verdict)
    process.exitCode = verdicts.includes('diverged') ? 1 : verdicts.includes('nothing to replay') ? 3 : 0
  })
}
