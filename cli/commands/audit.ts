import type { Command } from 'commander'
import type { AuditOptions } from '../../replayer/audit.ts'
import { audit } from '../../replayer/checks.ts'
import { onCall, parseList, withAllowCode, withWorkers } from '../options.ts'
import { printResult } from '../output.ts'
import { withProgress } from '../progress.ts'
import { type TrustFlags, trustOf, withTrustOptions } from '../trust-options.ts'
import { AUDIT_EXIT, viewAudit } from '../views/checks.ts'

export function define(command: Command): void {
  withTrustOptions(withAllowCode(withWorkers(command)))
    .summary('verify, replay both ways, and recompute the verdicts')
    .description(
      'Verify the ledger, replay every study with its world and without, and print the results as recomputed, with the evidence shown and not shown.',
    )
    .argument('[ledger|bundle]', 'what to audit')
    .option(
      '--studies <ids>',
      'replay only these, such as guess.2; the others are listed as not replayed',
      parseList,
    )
  onCall<AuditOptions & TrustFlags>(command, async ([ledger], options) => {
    const trust = await trustOf(options)
    const report = await withProgress((onProgress) =>
      audit({ ...options, ...trust, ledger: ledger ?? options.ledger, onProgress }),
    )
    printResult(options, report, viewAudit)
    process.exitCode = AUDIT_EXIT[report.status]
  })
}
