import { AntelogError } from '../../events/errors.ts'
import { type EventName, formatEventName } from '../../events/names.ts'
import { preview } from '../../events/validate.ts'

/** Lines in a row that became events in a row. */
interface Stretch {
  readonly stream: string
  readonly line: number
  readonly rev: number
  length: number
}

/** The event that each unanswered `metric` of a connection became, so that its client can cite it later. */
export class LineNames {
  /** The number of the line in hand, from 1. */
  line = 0
  private readonly stretches: Stretch[] = []

  note(stream: string, rev: number): void {
    const last = this.stretches.at(-1)
    if (last?.stream === stream && last.line + last.length === this.line && last.rev + last.length === rev)
      last.length++
    else this.stretches.push({ stream, line: this.line, rev, length: 1 })
  }

  find(line: unknown): EventName {
    const wanted = Number.isInteger(line) ? (line as number) : 0
    const stretch = this.stretches.findLast((one) => one.line <= wanted)
    if (stretch && wanted < stretch.line + stretch.length)
      return formatEventName(stretch.stream, stretch.rev + wanted - stretch.line)
    throw new AntelogError(
      'not-found',
      `line ${preview(line)} of this connection is not a metric sent with no id`,
    )
  }
}
