import { hasTags, untag, type ValueSources } from './decode.ts'
import type { Hash } from './hash.ts'
import { EVENT_TYPES, type EventType, type Fact } from './types.ts'

export interface Envelope {
  readonly prev: Hash
  readonly rev: number
  readonly stream: string
}

export type Event<Type extends EventType = EventType> = Envelope & Fact<Type>

// A line is: DATA_START, the data, PREV_START, the hash, REV_START, the rev, and an ending.
export const DATA_START = '{"data":'
export const PREV_START = ',"prev":"'
export const REV_START = '","rev":'

/** What stands before the type in each line of a stream. Canonical JSON can hold it nowhere else. */
export function markerOf(stream: string): string {
  return `,"stream":${JSON.stringify(stream)},"type":"`
}

/** Where the `marker` of a stream starts in a well-formed line, or -1 for a line of another stream. */
export function findMarker(line: string, marker: string): number {
  const typeStart = line.lastIndexOf('"', line.length - 3) + 1
  return line.endsWith(marker, typeStart) ? typeStart - marker.length : -1
}

/** With the newline. */
export function formatEnding(stream: string, type: string): string {
  return `${markerOf(stream)}${type}"}\n`
}

/** Reads a line that is known to be well formed. */
export function parseLine(line: string, sources?: ValueSources): Event {
  const event = JSON.parse(line)
  if (hasTags(line)) event.data = untag(event.data, sources)
  return event
}

/** The canonical text of a well-formed line's data. A string cannot hold a bare quote, so the last match is right. */
export function dataTextOf(line: string): string {
  return line.slice(DATA_START.length, line.lastIndexOf(PREV_START))
}

/** A well-formed line's envelope, with its data left unread. */
export function envelopeOf(line: string): Envelope {
  return JSON.parse(`{${line.slice(line.lastIndexOf(PREV_START) + 1)}`)
}

const TYPES_BY_LENGTH: EventType[][] = []
for (const type of Object.values(EVENT_TYPES).flatMap(Object.keys)) {
  TYPES_BY_LENGTH[type.length] = [...(TYPES_BY_LENGTH[type.length] ?? []), type as EventType]
}

/** It returns the one shared copy of each name, which a `switch` compares by address. */
export function typeOfLine(line: string): EventType {
  const end = line.length - 2
  let start = end - 1
  while (start > 0 && line.charCodeAt(start - 1) !== 34) start--
  for (const type of TYPES_BY_LENGTH[end - start] ?? []) if (line.startsWith(type, start)) return type
  return line.slice(start, end) as EventType
}
