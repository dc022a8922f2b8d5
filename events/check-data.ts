import type * as t from 'io-ts'
import { holdsAt } from './bytes.ts'
import { CanonicalScanner } from './canonical.ts'
import { unknownFormat } from './check-type.ts'
import { untag, type ValueSources } from './decode.ts'
import { AntelogError, messageOf } from './errors.ts'
import { AnyValue, Finite, NO_SUCH_FIELD, Values } from './fields.ts'
import { type EventType, FORMAT, lookUpType } from './types.ts'
import { validate } from './validate.ts'

/** A field of an event type, with its key as it stands in a line. */
interface Field {
  readonly label: string
  readonly codec: t.Any
  readonly isRequired: boolean
}

const OPEN_OBJECT = 123
const fieldsByType = new Map<EventType, readonly Field[]>()

/** Checks that events' data, lying in one buffer of valid UTF-8, is canonical and is what its type holds. */
export class DataChecker {
  private readonly scanner: CanonicalScanner

  /** `latin1` is `bytes` with one character for each byte. */
  constructor(
    private readonly bytes: Buffer,
    private readonly latin1 = bytes.toString('latin1'),
  ) {
    this.scanner = new CanonicalScanner(bytes)
  }

  /** Throws with the cause. It parses no value that the type leaves open, unless there are tags to check. */
  check(type: EventType, start: number, end: number, sources?: ValueSources): void {
    const { scanner } = this
    const isPlainObject = scanner.accepts(start, end) && !scanner.hasTags && this.bytes[start] === OPEN_OBJECT
    if (!isPlainObject || !this.hasFieldsOf(type)) this.read(type, start, end, sources)
  }

  /** The same, parsing all of it, and returning it. */
  read(type: EventType, start: number, end: number, sources?: ValueSources): unknown {
    let data: unknown
    try {
      if (!this.scanner.accepts(start, end))
        throw new Error('it is not in canonical form (RFC 8785), or is nested too deep')
      data = JSON.parse(this.bytes.toString('utf8', start, end))
      if (this.scanner.hasTags) data = untag(data, sources)
    } catch (error) {
      throw new AntelogError('damaged', `its data cannot be read: ${messageOf(error)}`)
    }
    const format = type === 'ledger.created' && (data as { format?: unknown } | null)?.format
    if (typeof format === 'number' && format !== FORMAT)
      throw unknownFormat(`the ledger is in format ${format}`)
    const checked = validate(lookUpType(type)!.codec, data)
    if (checked._tag === 'Right') return data
    const { field, cause } = checked.left
    // A later version may give plans more fields, whose meaning a check must not pass over.
    throw type === 'study.frozen' && cause.startsWith(NO_SUCH_FIELD)
      ? unknownFormat(`it has the field ${field}`)
      : new AntelogError('damaged', `${type} has a wrong ${field || 'data'}: ${cause}`, { field })
  }

  /** Both lists are sorted, so one pass pairs them. A field that the type does not name is left to `read`. */
  private hasFieldsOf(type: EventType): boolean {
    const { fields, fieldCount } = this.scanner
    let found = 0
    for (const { label, codec, isRequired } of fieldsByType.get(type) ?? listFields(type)) {
      const slot = 3 * found
      if (found < fieldCount && holdsAt(this.bytes, fields[slot]!, label)) {
        if (!this.fits(codec, fields[slot + 1]!, fields[slot + 2]!)) return false
        found++
      } else if (isRequired) return false
    }
    return found === fieldCount
  }

  private fits(codec: t.Any, start: number, end: number): boolean {
    if (codec === AnyValue) return true
    const first = this.bytes[start]!
    if (codec === Values) return first === OPEN_OBJECT
    const isNumber = first >= 48 && first <= 57
    // Every canonical number is finite.
    if (isNumber && codec === Finite) return true
    return codec.is(
      isNumber ? Number(this.latin1.slice(start, end)) : JSON.parse(this.bytes.toString('utf8', start, end)),
    )
  }
}

function listFields(type: EventType): readonly Field[] {
  const { required, optional } = lookUpType(type)!.codec
  const fields = Object.entries({ ...required, ...optional })
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, codec]) => ({ label: `"${name}":`, codec, isRequired: name in required }))
  fieldsByType.set(type, fields)
  return fields
}
