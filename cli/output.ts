import { once } from 'node:events'
import { encodeValue } from '../events/encode.ts'
import { isMarked } from '../events/marks.ts'

// Control characters, and those that reorder text. A recorded name must never steer the reader's terminal.
const UNPRINTABLE = /(?!\n)[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu
const WRITE_CHARACTERS = 64 * 1024

export function printable(text: string): string {
  return text.replace(
    UNPRINTABLE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

/** Recorded text for one line of a report, so that it cannot pass for a line of the report's own. */
export function oneLine(text: string): string {
  return printable(text).replaceAll('\n', '\\n')
}

/** Prints blocks of lines with a blank line between them, and leaves out the empty ones. */
export function print(...blocks: readonly (readonly string[])[]): void {
  const texts = blocks.filter((lines) => lines.length > 0).map((lines) => lines.map(oneLine).join('\n'))
  process.stdout.write(`${texts.join('\n\n')}\n`)
}

export function printError(text: string): void {
  process.stderr.write(`${printable(text)}\n`)
}

/** Values that JSON cannot hold are tagged as they are in the log. */
export function printJson(value: unknown): void {
  process.stdout.write(`${printable(JSON.stringify(value, tagged, 2))}\n`)
}

/** Prints any number of lines in bounded memory. */
export async function printEach(lines: Iterable<string>): Promise<void> {
  let text = ''
  for (const line of lines) {
    text += `${oneLine(line)}\n`
    if (text.length < WRITE_CHARACTERS) continue
    if (!process.stdout.write(text)) await once(process.stdout, 'drain')
    text = ''
  }
  process.stdout.write(text)
}

/** Prints the result as JSON or through `view`, as the user asked. */
export function printResult<Result>(
  { json }: { readonly json?: boolean },
  result: Result,
  view: (result: Result) => string[][],
): void {
  if (json) printJson(result)
  else print(...view(result))
}

function tagged(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const given = this[key]
  const isSpecialNumber = typeof given === 'number' && (!Number.isFinite(given) || Object.is(given, -0))
  if (isSpecialNumber || typeof given === 'bigint' || isMarked(given) || ArrayBuffer.isView(given))
    return JSON.parse(encodeValue(given))
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
  const entries: [string, unknown][] = value instanceof Map ? [...value] : Object.entries(value)
  return Object.fromEntries(entries.map(([name, field]) => [name.startsWith('$') ? `$${name}` : name, field]))
}
