import { writeFileSync } from 'node:fs'
import type { Command } from 'commander'
import { AntelogError, EXIT_STATUS, pathFaultOf } from '../../events/errors.ts'
import { formatBytes } from '../../events/limits.ts'
import { describeLeftOut } from '../../explorer/left-out.ts'
import { makeReport } from '../../explorer/report.ts'
import { withStore } from '../../ledger/stores/open.ts'
import { onCall, parseCount } from '../options.ts'
import { printResult } from '../output.ts'
import { withProgress } from '../progress.ts'
import { counted, section } from '../views/format.ts'

const MEBIBYTE = 1024 * 1024

export function define(command: Command): void {
  command
    .summary('write the explorer as one HTML file')
    .description(
      "Verify the ledger, and write the explorer's views as one file that works offline. Of a large ledger it holds the studies first and then as many runs as fit, and says what it left out.",
    )
    .argument('[ledger|bundle]', 'what to show')
    .requiredOption('-o, --output <file>', 'the file to write, such as report.html')
    .option('--max-size <MiB>', 'the most that it may take', (text) => parseCount(text, 2, 400), 10)
  onCall<{ readonly output: string; readonly maxSize: number }>(command, async ([given], options) => {
    const { output, maxSize } = options
    // A slip must not overwrite a bundle, a study or a segment of the log.
    if (!/\.html?$/i.test(output))
      throw new AntelogError(
        'bad-input',
        `a browser would not open ${output} as a page. End its name with .html`,
      )
    const { html, status } = await withStore(given ?? options.ledger, (store) =>
      withProgress((onProgress) => makeReport(store, maxSize * MEBIBYTE, { onProgress })),
    )
    try {
      writeFileSync(output, html)
    } catch (error) {
      throw new AntelogError('bad-input', `cannot write the report ${output}: ${pathFaultOf(error)}`)
    }
    const { report, check } = status
    const result = { file: output, bytes: Buffer.byteLength(html), status: check?.status, ...report }
    const held = `${counted(report.studies.held, 'study', 'studies')} and ${counted(report.runs.held, 'run')}`
    printResult(options, result, ({ bytes }) => [
      [`Wrote ${output} (${formatBytes(bytes)}) with ${held}. The ledger is ${check?.status}.`],
      section('Left out, to stay within --max-size', describeLeftOut(report)),
    ])
    if (check?.status === 'interrupted') process.exitCode = EXIT_STATUS.incomplete
  })
}
