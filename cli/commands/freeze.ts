import type { Command } from 'commander'
import { freeze } from '../../recorder/studies.ts'
import { onCall, type PlanFlags, planOptionsOf, withPlanOptions } from '../options.ts'
import { printError, printJson } from '../output.ts'

export function define(command: Command): void {
  withPlanOptions(command)
    .summary('freeze a study, and print the checkpoint to hand to others')
    .description(
      'Record a study\'s plan and code, and run nothing. The checkpoint goes to standard output: give it to others before "antelog run", and it shows them that the plan came first.',
    )
    .argument('<name|file>', "a built-in study's name, or a study's file")
    .addHelpText('after', '\nExample:\n  antelog freeze guess.ts > plan.checkpoint')
  onCall<PlanFlags>(command, async ([study], options) => {
    const frozen = await freeze(study!, { ledger: options.ledger, ...planOptionsOf(options) })
    if (options.json) return printJson(frozen)
    const advice = frozen.hasStarted
      ? 'Its runs have started, so this checkpoint cannot show that the plan came first.'
      : 'Hand this checkpoint to others before you run it.'
    printError(`${frozen.id} ${frozen.isNew ? 'is frozen' : 'was frozen already'}. ${advice}`)
    process.stdout.write(frozen.checkpoint)
  })
}
