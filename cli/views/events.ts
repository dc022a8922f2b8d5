import { dataTextOf, envelopeOf, typeOfLine } from '../../events/line.ts'
import { formatEventName } from '../../events/names.ts'
import { shorten } from '../../events/text.ts'
import type { StoredLine } from '../../ledger/lines.ts'

const LONGEST_DATA = 160

/** One line of the log for a person: position, name, type and the start of the data. */
export function viewLine({ position, line }: StoredLine): string {
  const { stream, rev } = envelopeOf(line)
  const shown = shorten(dataTextOf(line), LONGEST_DATA)
  return `${String(position).padStart(6)}  ${formatEventName(stream, rev)}  ${typeOfLine(line)}  ${shown}`
}

/** The stored line with its position, as one line of JSON. */
export function lineAsJson({ position, line }: StoredLine): string {
  return `{"position":${position},${line.slice(1)}`
}
