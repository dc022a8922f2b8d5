#!/usr/bin/env node
import { Command, CommanderError } from 'commander'
import { AntelogError, EXIT_STATUS, reportError } from '../events/errors.ts'
import { redact } from '../events/redact.ts'
import { antelogVersion } from '../recorder/versions.ts'
import { COMMAND_GROUPS, COMMANDS } from './commands.ts'
import { printError, printJson } from './output.ts'

const EXIT_HELP = `
Exit status:
  0  the checks hold (a claim that is not supported is a valid result)
  1  damaged, a rule broken, or diverged
  2  a wrong call, bad input, or a refusal
  3  incomplete: an interrupted tail, or a study that lacks runs

Start with:  antelog run forage --quick && antelog audit`

async function main(args: readonly string[]): Promise<void> {
  const program = new Command('antelog')
    .description('A reproducibility ledger: record an experiment, and let a stranger check it offline.')
    .version(antelogVersion())
    .option('--ledger <path|url>', 'the ledger (default: ANTELOG_LEDGER, or the nearest .antelog upwards)')
    .option('--json', 'print the result as JSON')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text) => printError(redact(text.trimEnd())) })
    .addHelpText('after', EXIT_HELP)
    .exitOverride()
  // Only the command that is called is loaded, which keeps a query's start near that of Node itself.
  const called = Object.hasOwn(COMMANDS, args[0] ?? '') ? args[0] : undefined
  for (const [heading, commands] of Object.entries(COMMAND_GROUPS)) {
    program.commandsGroup(`${heading}:`)
    for (const [name, load] of Object.entries(commands))
      if (called === undefined || called === name) (await load()).define(program.command(name))
  }
  program.commandsGroup('Help:').helpCommand(true)
  await program.parseAsync(args, { from: 'user' })
}

function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_STATUS['bad-input']
    return
  }
  const report = reportError(error, 'store-failed')
  const message = redact(report.message)
  // With no rule, the fault may lie in a file that the user gave, and not in the ledger.
  const advice =
    report.code === 'damaged' && report.place.rule !== undefined && !ownArguments().includes('--salvage')
      ? '\nThe ledger is damaged, and nothing was written to it. "antelog copy <new place> --salvage" saves all that is whole.'
      : ''
  printError(`antelog: ${message}${advice}`)
  if (process.env.ANTELOG_DEBUG && !(error instanceof AntelogError)) console.error(error)
  if (ownArguments().includes('--json')) printJson({ error: { ...report, message } })
  process.exitCode = EXIT_STATUS[report.code]
}

/** What follows `--` belongs to another program. */
function ownArguments(): string[] {
  const dashes = process.argv.indexOf('--')
  return process.argv.slice(2, dashes < 0 ? undefined : dashes)
}

// A reader such as `head` may close the pipe before all is written.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  error.code === 'EPIPE' ? process.exit() : fail(error),
)

await main(process.argv.slice(2)).catch(fail)
