import { dataTextOf, envelopeOf, typeOfLine } from '../../events/line.ts'
import { formatEventName } from '../../events/names.ts'
import type { StoredLine } from '../../ledger/lines.ts'

const LONGEST_DATA = 160

/** One line of the log for a person: position, name, type and the start of the data. */
export function viewLine({ position, line }: StoredLine): string {
  const data = dataTextOf(line)
  const { stream, rev } = envelopeOf(line)
  const shown = data.length > LONGEST_DATA ? `${data.slice(0, LONGEST_DATA - 1).toWellFormed()}…` : data
  return `${String(position).padStart(6)}  ${formatEventName(stream, rev)}  ${typeOfLine(line)}  ${shown}`
}

/** The stored line with its position, as one line of JSON. */
export function lineAsJson({ position, line }: StoredLine): string {
  return `{"position":${position},${line.slice(1)}`
}
