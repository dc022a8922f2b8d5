import type { EventName } from '../../events/names.ts'
import { counted } from './format.ts'

/** The line under a table that says which events it comes from. */
export function viewSources(events: readonly EventName[], lead = 'From'): string[] {
  const names = [...new Set(events)]
  if (names.length <= 3) return names.length === 0 ? [] : [`${lead} ${names.join(', ')}.`]
  return [`${lead} ${counted(names.length, 'event')}, ${names[0]} to ${names.at(-1)}. --json names each.`]
}
