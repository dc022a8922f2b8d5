import type { Command } from 'commander'
import { verify } from '../../replayer/checks.ts'
import type { VerifyOptions } from '../../replayer/verify.ts'
import { onCall, withWorkers } from '../options.ts'
import { printResult } from '../output.ts'
import { withProgress } from '../progress.ts'
import { viewEvidence, viewVerification } from '../views/checks.ts'

const EXIT = { intact: 0, damaged: 1, interrupted: 3 } as const

export function define(command: Command): void {
  withWorkers(command)
    .summary('check every hash, seal and rule, running no recorded code')
    .description(
      'Check every line, link, seal and blob, and that the runs kept the rules of their frozen plans: order, budgets, gates, held-out data and verdicts. It runs no recorded code and trusts no cache.',
    )
    .argument('[ledger]', 'the ledger to check')
  onCall<VerifyOptions>(command, async ([ledger], options) => {
    const report = await withProgress((onProgress) =>
      verify({ ...options, ledger: ledger ?? options.ledger, onProgress }),
    )
    printResult(options, report, () => [viewVerification(report), ...viewEvidence(report)])
    process.exitCode = EXIT[report.status]
  })
}
