import type { Event } from '../events/line.ts'
import type { LedgerReader } from '../ledger/reader.ts'
import { hostVersions } from '../recorder/versions.ts'

/** How this process differs from each that recorded the study. The code cannot: a replay runs the frozen blob. */
export function changedVersions(reader: LedgerReader, study: string): string[] {
  const changes = new Set<string>()
  const here = Object.entries(hostVersions())
  for (const stream of reader.chain.streams.keys()) {
    if (!stream.startsWith('host/')) continue
    const [{ data }] = reader.events(stream) as unknown as [Event<'host'>]
    if (data.study !== study) continue
    for (const [name, now] of here)
      if (data.versions[name] !== now) changes.add(`${name} was ${data.versions[name]}, and is ${now} here`)
  }
  return [...changes]
}
