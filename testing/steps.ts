// Ways to read one run's raw events when recounting a study.
import type { RawEvent } from './events.ts'

/** Each commit, or each paid probe, with its receipt. For runs that wait for each answer. */
export function stepsOf(
  events: RawEvent[],
  type: 'commit' | 'probe' = 'commit',
): { intent: any; receipt: any }[] {
  return events.flatMap(({ type: found, data }, index) =>
    found === type && !data.observe ? [{ intent: data, receipt: events[index + 1].data }] : [],
  )
}

/** The events of each episode, from its `episode.started`. */
export function episodesOf(events: RawEvent[]): RawEvent[][] {
  const episodes: RawEvent[][] = []
  let first = 0
  for (const [index, { type }] of events.entries()) {
    if (type === 'episode.started') first = index
    if (type === 'episode.finished') episodes.push(events.slice(first, index + 1))
  }
  return episodes
}

/** The last value of a metric. */
export function metricOf(events: RawEvent[], name: string): any {
  return events.findLast(({ type, data }) => type === 'metric' && name in data.values)?.data.values[name]
}
