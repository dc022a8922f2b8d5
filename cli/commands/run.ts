import { type Command, InvalidArgumentError } from 'commander'
import { EXIT_STATUS } from '../../events/errors.ts'
import { studyStream } from '../../events/names.ts'
import { LedgerReader } from '../../ledger/reader.ts'
import { openStore } from '../../ledger/stores/open.ts'
import { withWriter } from '../../ledger/writer.ts'
import { CachedReader } from '../../projections/cache/reader.ts'
import { type Results, readCachedResults } from '../../projections/results.ts'
import { readStudy, studyIds } from '../../projections/study.ts'
import { builtInNames } from '../../recorder/built-ins.ts'
import { isStudySource } from '../../recorder/prepare.ts'
import { type RecordOptions, recordStudy } from '../../recorder/record-study.ts'
import { runStudy } from '../../recorder/studies.ts'
import { checkTrusted } from '../../replayer/trust.ts'
import {
  type CommonOptions,
  onCall,
  type PlanFlags,
  planOptionsOf,
  withAllowCode,
  withPlanOptions,
  withWorkers,
} from '../options.ts'
import { printError, printResult } from '../output.ts'
import { withProgress } from '../progress.ts'
import { viewResults } from '../views/results.ts'

type Flags = PlanFlags & RecordOptions & CommonOptions & { readonly allowCode?: boolean }

export function define(command: Command): void {
  withAllowCode(withWorkers(withPlanOptions(command)))
    .summary('record a study, or resume it, and print its verdict')
    .description(
      'Freeze a study if needed, record the runs that are missing, and conclude it. After a kill it resumes. On a concluded study it records nothing and prints the verdict.',
    )
    .argument('<name|file>', "a built-in study's name, a study's file, or the id of a frozen study")
    .option(
      '--shard <i/n>',
      'record only the i-th of n shares, from 1/n to n/n; the last to finish concludes',
      parseShard,
    )
    .option('--referee-url <url>', "where the plan's referee is listening")
    .addHelpText(
      'after',
      () => `\nBuilt-in studies:\n  ${builtInNames().join(', ')}\n\nExample:\n  antelog run forage --quick`,
    )
  onCall<Flags>(command, async ([study], options) => {
    const results = await withProgress((onProgress) =>
      record(study!, { ...options, onProgress, signal: stopOnSignal() }),
    )
    printResult(options, results, (found) => [
      ...viewResults(found),
      ['Nothing here is checked yet. "antelog audit" verifies and replays it.'],
    ])
    if (results.runs.failed > 0) process.exitCode = EXIT_STATUS.incomplete
  })
}

/** The first Ctrl-C stops with care. The second meets no handler, and so ends the process. */
function stopOnSignal(): AbortSignal {
  const stopping = new AbortController()
  const names = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const
  const stop = (): void => {
    for (const name of names) process.off(name, stop)
    // The terminal may be gone.
    process.stderr.on('error', () => {})
    printError('\nStopping once the calls in flight are answered. Ctrl-C again stops at once.')
    stopping.abort()
  }
  for (const name of names) process.on(name, stop)
  return stopping.signal
}

async function record(study: string, options: Flags): Promise<Results> {
  const isAsFrozen = !options.quick && !options.param && !options.file && !options.from && !options.referee
  // A referee serves a frozen study, so its URL goes with an id, even one that is a built-in study's name.
  if (isAsFrozen && (options.refereeUrl !== undefined || !isStudySource(study))) {
    const concluded = resultsIfConcluded(study, options)
    if (concluded) return concluded
    if (isFrozen(study, options))
      return withWriter(openStore(options.ledger), (writer) => recordStudy(writer, study, options))
  }
  return runStudy(study, { ...options, ...planOptionsOf(options) })
}

/** A concluded study runs no code and writes nothing, so this is a query. */
function resultsIfConcluded(id: string, { ledger }: Flags): Results | undefined {
  const store = openStore(ledger)
  try {
    const reader = store.exists() && CachedReader.over(LedgerReader.open(store))
    const isConcluded = reader && reader.chain.streams.get(studyStream(id))?.type === 'study.concluded'
    return isConcluded ? readCachedResults(reader, id) : undefined
  } finally {
    store.close()
  }
}

/** Code that comes from the ledger, and not from the user's own file, must be trusted first. */
function isFrozen(id: string, { ledger, allowCode }: Flags): boolean {
  const store = openStore(ledger)
  try {
    const reader = store.exists() && LedgerReader.open(store, { cached: false })
    if (!reader || !studyIds(reader).includes(id)) return false
    checkTrusted(reader, readStudy(reader, id), allowCode)
    return true
  } finally {
    store.close()
  }
}

function parseShard(text: string): RecordOptions['shard'] {
  const [index = 0, count = 0] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : []
  if (index >= 1 && index <= count) return { index, count }
  throw new InvalidArgumentError('Expected i/n with i from 1 to n, such as 1/4.')
}
