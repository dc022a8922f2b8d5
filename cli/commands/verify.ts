import { existsSync, statSync } from 'node:fs'
import type { Command } from 'commander'
import { AntelogError, reportError } from '../../events/errors.ts'
import { LIMITS } from '../../events/limits.ts'
import { readHandedText } from '../../ledger/handed.ts'
import { isBundle } from '../../ledger/stores/bundle/store.ts'
import { verify } from '../../replayer/checks.ts'
import { verifyReceipt } from '../../replayer/receipts.ts'
import type { VerifyOptions } from '../../replayer/verify.ts'
import { type CommonOptions, onCall, withWorkers } from '../options.ts'
import { printResult } from '../output.ts'
import { withProgress } from '../progress.ts'
import { type TrustFlags, trustOf, withTrustOptions } from '../trust-options.ts'
import { viewEvidence, viewVerification } from '../views/checks.ts'
import { section } from '../views/format.ts'

type Flags = Pick<VerifyOptions, 'workers'> & TrustFlags & CommonOptions

const EXIT = { intact: 0, damaged: 1, contradicted: 1, interrupted: 3 } as const

export function define(command: Command): void {
  withTrustOptions(withWorkers(command))
    .summary('check a ledger, a bundle or a receipt file, running no recorded code')
    .description(
      'Check every line, link, seal and blob, and that the runs kept the rules of their frozen plans: order, budgets, gates, held-out data and verdicts. It runs no recorded code and trusts no cache. A receipt file is checked on its own, with no ledger.',
    )
    .argument('[ledger|bundle|receipt]', 'what to check')
  onCall<Flags>(command, ([given], options) =>
    given !== undefined && isReceipt(given) ? checkReceiptFile(given, options) : checkLedger(given, options),
  )
}

async function checkLedger(given: string | undefined, options: Flags): Promise<void> {
  const trust = await trustOf(options)
  const report = await withProgress((onProgress) =>
    verify({ ...options, ...trust, ledger: given ?? options.ledger, onProgress }),
  )
  printResult(options, report, () => [viewVerification(report), ...viewEvidence(report)])
  process.exitCode = EXIT[report.status]
}

async function checkReceiptFile(path: string, options: Flags): Promise<void> {
  const text = await readHandedText(path, 'receipt file', LIMITS.receiptBytes)
  if (text.trimStart().startsWith('antelog/'))
    throw new AntelogError(
      'bad-input',
      `${path} is a checkpoint. Check a ledger against it with --checkpoint`,
    )
  if (/^\s*(<!doctype html|old \d+\s)/i.test(text) || /\.(tar|t?gz)$/i.test(path))
    throw new AntelogError(
      'bad-input',
      `${path} is no ledger, bundle (zip) or receipt file. Ask for one, or unpack it`,
    )
  if (options.timestampCert)
    throw new AntelogError(
      'bad-input',
      'a receipt file holds no timestamp. Give --timestamp-cert with a ledger or a bundle',
    )
  const trust = await trustOf(options)
  try {
    const report = { status: 'intact', ...verifyReceipt(text, trust) }
    printResult(options, report, ({ origin, steps }) => [
      section(`INTACT: a receipt file of the ledger ${origin}`, steps),
      ...viewEvidence(report),
    ])
  } catch (error) {
    const fault = reportError(error, 'bad-input')
    if (fault.code !== 'damaged') throw new AntelogError(fault.code, `${path}: ${fault.message}`)
    printResult(options, { status: 'damaged', fault }, () => [[`FAILED: ${path}: ${fault.message}`]])
    process.exitCode = EXIT.damaged
  }
}

function isReceipt(path: string): boolean {
  return existsSync(path) && !statSync(path).isDirectory() && !isBundle(path)
}
