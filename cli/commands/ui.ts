import { once } from 'node:events'
import type { Command } from 'commander'
import { serveExplorer } from '../../explorer/server.ts'
import { onCall, parseCount } from '../options.ts'
import { printResult } from '../output.ts'
import { withReader } from '../reading.ts'
import { type TrustFlags, trustOf, withTrustOptions } from '../trust-options.ts'

export function define(command: Command): void {
  withTrustOptions(command)
    .summary('explore a ledger in a browser')
    .description(
      "Serve the explorer on 127.0.0.1 until Ctrl-C. It follows the ledger as it grows, verifies it in the background, and never runs its code. Only the photo review writes, and that needs the printed URL's token.",
    )
    .argument('[ledger|bundle]', 'what to show')
    .option('--port <number>', 'the port (default: a free one)', (text) => parseCount(text, 0, 65_535))
  onCall<{ readonly port?: number } & TrustFlags>(command, ([given], options) =>
    withReader({ ledger: given ?? options.ledger }, async (reader) => {
      const stopped = Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)))
      const { url, close } = await serveExplorer(reader, options.port ?? 0, await trustOf(options))
      printResult(options, { url }, () => [
        [`The explorer of ${reader.store.name} is at`, `  ${url}`, 'Ctrl-C stops it.'],
      ])
      await stopped
      await close()
    }),
  )
}
