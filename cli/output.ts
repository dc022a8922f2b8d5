import { once } from 'node:events'
import { toJson } from '../events/json.ts'

// Control characters, and those that reorder text. A recorded name must never steer the reader's terminal.
const UNPRINTABLE = /(?!\n)[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu
const LONGEST_INLINE_LIST = 100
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

export function printJson(value: unknown): void {
  process.stdout.write(`${printable(toJson(value, 2))}\n`)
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

/** JSON that may be longer than a string can be: each element of the answer's lists is one line. */
export function printJsonInParts(answer: object): Promise<void> {
  return printEach(jsonLines(answer, '', '', ''))
}

/** It goes no deeper than the answer's own objects, whose keys need no tags. */
function* jsonLines(value: unknown, margin: string, key: string, comma: string): Generator<string> {
  const depth = margin.length / 2
  const isLong = (part: unknown): boolean => Array.isArray(part) && part.length > LONGEST_INLINE_LIST
  const isSplit = Array.isArray(value)
    ? depth <= 3 && (isLong(value) || (depth === 1 && value.length > 0))
    : depth === 0 || (depth <= 2 && value instanceof Object && Object.values(value).some(isLong))
  if (!isSplit) return yield `${margin}${key}${toJson(value)}${comma}`
  const isList = Array.isArray(value)
  const names = isList ? [] : Object.keys(value as object)
  const parts = isList ? value : Object.values(value as object)
  yield `${margin}${key}${isList ? '[' : '{'}`
  for (const [index, part] of parts.entries()) {
    const name = isList ? '' : `${JSON.stringify(names[index])}: `
    yield* jsonLines(part ?? null, `${margin}  `, name, index + 1 < parts.length ? ',' : '')
  }
  yield `${margin}${isList ? ']' : '}'}${comma}`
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
