import type { PlannedRun } from '../domain/schedule.ts'
import type { EndingOf } from '../domain/start.ts'
import { AntelogError } from '../events/errors.ts'
import type { Hash } from '../events/hash.ts'
import { type Event, parseLine } from '../events/line.ts'
import type { BlobValue } from '../events/marks.ts'
import { type EventName, parseEventName, suggest } from '../events/names.ts'
import type { Plan } from '../events/plan.ts'
import type { DataOf } from '../events/types.ts'
import { readBlob } from '../ledger/blobs.ts'
import type { Chain, Span } from '../ledger/chain.ts'
import { readStreamLines } from '../ledger/lines.ts'
import type { Store } from '../ledger/store.ts'
import type { Surroundings } from './run-log.ts'

/** Where a run's inputs lie in the log. Plain data, for a worker. */
export interface SupplyMap {
  readonly spans: ReadonlyMap<string, readonly Span[]>
  readonly outputs: readonly { readonly name: string; readonly stream: string; readonly rev: number }[]
}

export function mapSupplies({ inputs }: PlannedRun, chain: Chain, endingOf: EndingOf): SupplyMap {
  const outputs = inputs.flatMap(({ stream, name }) => {
    const rev = endingOf(stream)?.outputs.get(name)
    return rev === undefined ? [] : [{ name, stream, rev }]
  })
  return { outputs, spans: new Map(outputs.map(({ stream }) => [stream, chain.streams.get(stream)!.spans])) }
}

export function fileOf({ files }: Plan, name: string): BlobValue {
  if (Object.hasOwn(files, name)) return files[name]!
  throw new AntelogError(
    'bad-input',
    `the plan has no file ${JSON.stringify(name)}.${suggest(name, Object.keys(files))}`,
  )
}

/**
 * All that a planned run may read of its ledger: blobs, and the runs that supply it. Other runs may or may not
 * have been recorded yet, so reading them would make its events depend on the schedule.
 */
export class Supplies implements Surroundings {
  constructor(
    private readonly store: () => Store,
    private readonly map: SupplyMap,
    /** A failure to read the ledger is not the run's own, and must not be recorded as such. */
    private readonly onFailure: (error: unknown) => never,
  ) {}

  readonly readBlob = (hash: Hash): Uint8Array => this.reading(() => readBlob(this.store(), hash))

  readonly isCandidate = (stream: string, rev: number): boolean =>
    this.event(stream, rev)?.type === 'candidate'

  outputs(name: string): unknown[] {
    const supplied = this.map.outputs.filter((output) => output.name === name)
    return supplied.map(({ stream, rev }) => (this.event(stream, rev) as Event<'output'>).data.value)
  }

  savedWorld(name: EventName): DataOf<'world.saved'> | undefined {
    const parsed = parseEventName(name)
    const event = parsed && this.event(parsed.stream, parsed.rev)
    return event?.type === 'world.saved' ? event.data : undefined
  }

  file(plan: Plan, name: string): Uint8Array {
    return this.readBlob(fileOf(plan, name).hash!)
  }

  private event(stream: string, rev: number): Event | undefined {
    const spans = this.map.spans.get(stream)
    if (!spans) return undefined
    const [stored] = this.reading(() => {
      const [first] = readStreamLines(this.store(), stream, spans, rev)
      return [first]
    })
    return stored && parseLine(stored.line, this)
  }

  private reading<Result>(read: () => Result): Result {
    try {
      return read()
    } catch (error) {
      return this.onFailure(error)
    }
  }
}
