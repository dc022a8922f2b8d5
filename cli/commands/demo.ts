import type { Command } from 'commander'
import { runStudy } from '../../recorder/studies.ts'
import { audit } from '../../replayer/checks.ts'
import { onCall } from '../options.ts'
import { printResult } from '../output.ts'
import { withProgress } from '../progress.ts'
import { AUDIT_EXIT, viewAudit } from '../views/checks.ts'
import { section, table } from '../views/format.ts'

const NEXT_STEPS = [
  ['npx antelog ls forage', 'list its runs'],
  ['npx antelog log --type promotion --limit 5', 'read some events'],
  ['npx antelog checkpoint', 'print a signed summary of the log, to keep elsewhere'],
  ['npx antelog run --help', 'see the other built-in studies'],
  ['docs/writing-studies.md', 'write your own in 30 lines'],
]

export function define(command: Command): void {
  command
    .summary('record the forage study and audit it')
    .description('The same as "antelog run forage" and then "antelog audit".')
  onCall(command, async (_args, options) => {
    const report = await withProgress(async (onProgress) => {
      await runStudy('forage', { ledger: options.ledger, onProgress })
      return audit({ ledger: options.ledger, onProgress })
    })
    printResult(options, report, () => [...viewAudit(report), section('Try next', table(NEXT_STEPS))])
    process.exitCode = AUDIT_EXIT[report.status]
  })
}
