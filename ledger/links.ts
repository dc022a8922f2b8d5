import { type Hash, NO_HASH } from '../events/hash.ts'
import { formatEventName } from '../events/names.ts'
import type { Links } from './batch.ts'

/** The end of a stream, as far as its next event is concerned. */
export interface StreamEnd {
  /** The number of its events, and so the next `rev`. */
  readonly length: number
  readonly hash: Hash
  /** Of its last event. */
  readonly position: number
}

export interface BrokenLink {
  readonly cause: string
  /** The earlier event, where that may be the one that was changed. */
  readonly suspect?: number
  readonly rule: number
}

/** Why `links` cannot come next in a stream that ends at `end`, if it cannot. */
export function findBrokenLink(
  end: StreamEnd | undefined,
  links: Links,
  freezes: ReadonlyMap<Hash, string>,
): BrokenLink | undefined {
  const { stream, rev, prev } = links
  const next = end?.length ?? 0
  if (rev !== next) {
    const what = rev < next ? 'is doubled or out of order' : 'was dropped or is out of order'
    return {
      rule: 1,
      cause: `${formatEventName(stream, rev)} stands where rev ${next} is due: an event ${what}`,
    }
  }
  if (end) {
    if (prev === end.hash) return undefined
    const pair = `${formatEventName(stream, rev)} is not linked to ${formatEventName(stream, rev - 1)} at position ${end.position}`
    return { rule: 1, suspect: end.position, cause: `${pair}: one of the two was changed` }
  }
  if (prev === NO_HASH) return undefined
  if (!stream.startsWith('run/'))
    return { rule: 1, cause: `the first event of ${stream} has a prev that is not zero` }
  return freezes.has(prev)
    ? undefined
    : { rule: 3, cause: `${stream} does not follow from an earlier study.frozen` }
}
