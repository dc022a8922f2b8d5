import { constants } from 'node:os'
import { isDeepStrictEqual } from 'node:util'
import type { Command } from 'commander'
import { AntelogError } from '../../events/errors.ts'
import { type ExecOptions, recordCommand } from '../../recorder/exec/record-command.ts'
import { onCall, repeatable } from '../options.ts'
import { printError } from '../output.ts'

export function define(command: Command): void {
  command
    .summary('record a command, and the runs that it starts')
    .description(
      'Run a command and record it: its arguments, its files by hash, the git commit, versions, its outputs and how it ended. Its input, output, signals and exit status pass through. With --json, a summary goes to standard error.',
    )
    .showHelpAfterError('Put -- before the command, so that its options stay its own.')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'the program and its arguments')
    .option('--name <name>', "the name of the command's run (default: that of its script)")
    .option(
      '--input <path>',
      'a file or folder that it reads, beside those in its arguments (repeatable)',
      repeatable,
    )
    .option(
      '--output <path>',
      'a file or folder that it writes, and a replay compares (repeatable)',
      repeatable,
    )
    .option('--env <name>', 'a variable to record (repeatable)', repeatable)
    .addHelpText(
      'after',
      '\nExample:\n  antelog exec --output model.npz -- python train.py\n  antelog replay train.py',
    )
  onCall<ExecOptions>(command, async (args, options) => {
    checkWhole(args as string[])
    const recorded = await recordCommand(args as string[], options)
    const { stream, runs, missingOutputs, untouchedOutputs, exit, signal } = recorded
    if (options.json) printError(JSON.stringify(recorded))
    else {
      for (const path of missingOutputs) printError(`antelog: the declared output ${path} does not exist`)
      for (const path of untouchedOutputs)
        printError(`antelog: the command did not write the declared output ${path}, so it is not recorded`)
      if (process.stderr.isTTY) printError(`antelog: recorded ${[stream, ...runs.slice(0, 5)].join(', ')}`)
    }
    process.exitCode = exit ?? 128 + constants.signals[signal as NodeJS.Signals]
    // Node would take SIGUSR1 as a call for its debugger.
    if (signal && signal !== 'SIGUSR1') process.kill(process.pid, signal)
  })
}

/** With no `--`, an option of the script's such as `--env` would be taken for one of ours, and never reach it. */
function checkWhole(args: readonly string[]): void {
  if (!isDeepStrictEqual(process.argv.slice(-args.length), args))
    throw new AntelogError('bad-input', "put -- before the command, and Antelog's own options before that")
}
