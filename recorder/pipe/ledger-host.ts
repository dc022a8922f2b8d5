import { checkSameLedger } from '../exec/session.ts'
import type { OpenLedger } from '../ledger.ts'
import { ServedRun } from './served-run.ts'
import type { PipeHost } from './server.ts'

/** Starts exploratory runs in the ledger at `location`. `command` is the run of the command that asks, if any. */
export function hostOf(ledger: OpenLedger, location: string, command?: string): PipeHost {
  return {
    async start(request) {
      const [name, labels] = [request.name as string, request.labels as Record<string, unknown> | undefined]
      checkSameLedger(request.ledger as string | undefined, location)
      return ServedRun.exploratory(
        await ledger.start(name, { labels, within: command ? { command, name } : undefined }),
        location,
      )
    },
  }
}
