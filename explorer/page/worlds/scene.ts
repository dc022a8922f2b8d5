// One opened world's events, from which it is drawn. No frozen code runs.
import { useMemo } from 'preact/hooks'
import type { DataOf, RunFact } from '../../../events/types.ts'
import type { EventRow } from '../../queries/events.ts'
import type { RunView } from '../../queries/run.ts'
import { type Asked, useEvents } from '../answers.ts'
import { parseTagged } from '../values.ts'

/** A commit or a probe with its answer. */
export interface Exchange<Action, Consequence> {
  /** Of the receipt. */
  readonly rev: number
  readonly kind: 'commit' | 'probe' | 'observation'
  readonly action: Action
  readonly consequence: Consequence
  readonly executed: unknown
}

/** The types are those that the study documents. A ledger that holds others fails to draw, and says so. */
export interface Scene<Action = unknown, Consequence = unknown, Hidden = object> {
  readonly exchanges: readonly Exchange<Action, Consequence>[]
  /** The world's own metrics, which no agent saw. */
  readonly hidden: Partial<Hidden>
}

export interface DrawingProps {
  readonly run: RunView
  /** The number of the world among those that the run opened. */
  readonly index: number
  readonly rev: number
}

const MOST_EVENTS = 5000

export function useScene<Action, Consequence, Hidden>(
  run: RunView,
  index: number,
): Asked<Scene<Action, Consequence, Hidden>> {
  const first = run.worlds[index]!.rev
  const last = Math.min(first + MOST_EVENTS, run.worlds[index + 1]?.rev ?? run.events) - 1
  const { value: rows, error } = useEvents(run.stream, first, last)
  const value = useMemo(() => {
    const own = rows?.filter(({ rev }) => rev >= first && rev <= last)
    return own?.[0]?.rev === first ? (sceneOf(own) as Scene<Action, Consequence, Hidden>) : undefined
  }, [rows, first, last])
  return { value, error }
}

export function until<Item extends { readonly rev: number }>(items: readonly Item[], rev: number): Item[] {
  return items.filter((item) => item.rev <= rev)
}

function sceneOf(rows: readonly EventRow[]): Scene {
  const intents = new Map<number, { type: 'commit' | 'probe'; data: DataOf<'commit'> }>()
  const exchanges: Exchange<unknown, unknown>[] = []
  let hidden = {}
  for (const { rev, type, data: text, cutFrom } of rows) {
    const event = cutFrom ? undefined : ({ type, data: parseTagged(text) } as RunFact)
    if (event?.type === 'commit' || event?.type === 'probe') intents.set(rev, event)
    if (event?.type === 'metric' && event.data.world !== undefined)
      hidden = { ...hidden, ...event.data.values }
    if (event?.type !== 'receipt' || event.data.error || event.data.uncertain) continue
    const { of, consequence, executed } = event.data
    const intent = intents.get(of)
    if (intent)
      exchanges.push({
        rev,
        kind: intent.data.observe ? 'observation' : intent.type,
        action: intent.data.action,
        consequence,
        executed,
      })
  }
  return { exchanges, hidden }
}
