import { encodeValue } from '../../events/encode.ts'
import { shorten } from '../../events/text.ts'
import { parseTagged, showValue } from '../../explorer/page/values.ts'

const LONGEST = 160

/** A recorded value on one line, as the explorer shows it. */
export function viewValue(value: unknown): string {
  return shorten(showValue(value === undefined ? value : parseTagged(encodeValue(value)), LONGEST), LONGEST)
}
