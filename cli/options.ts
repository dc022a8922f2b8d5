import { type Command, InvalidArgumentError } from 'commander'
import { isBase64 } from '../events/base64.ts'
import type { PlanOptions } from '../recorder/prepare.ts'

/** What every command takes. */
export interface CommonOptions {
  readonly ledger?: string
  readonly json?: boolean
}

const MOST_WORKERS = 256

/** Calls `action` with the command's arguments, and its options together with the common ones. */
export function onCall<Options>(
  command: Command,
  action: (args: (string | undefined)[], options: Options & CommonOptions) => unknown,
): void {
  refuseRepeats(command)
  command.action(async () => {
    await action(command.args, command.optsWithGlobals())
  })
}

/** Commander keeps only the last value, so a second `--where` would silently drop the first. */
function refuseRepeats(command: Command): void {
  for (const option of command.options) {
    if (!option.required || option.description.includes('(repeatable)')) continue
    let count = 0
    command.on(`option:${option.name()}`, () => {
      if (++count > 1)
        command.error(
          `error: option '${option.flags}' is given twice. Give it once, with commas between several values`,
        )
    })
  }
}

export function withWorkers(command: Command): Command {
  return command.option(
    '--workers <count>',
    'threads to use (default: one for each core, up to 16)',
    (text) => parseCount(text, 1, MOST_WORKERS),
  )
}

export function withAllowCode(command: Command): Command {
  return command.option(
    '--allow-code',
    'run recorded code that is neither yours nor built in, with all your rights',
  )
}

export function withPlanOptions(command: Command): Command {
  return command
    .option('--quick', "use the study's quick plan, which is another version")
    .option(
      '--param <name=value>',
      'replace one of the params, with JSON or plain text (repeatable)',
      namedValues(parseJsonOrText),
    )
    .option(
      '--file <name=path>',
      'replace one of the files (repeatable)',
      namedValues((path) => path),
    )
    .option('--from <run>', 'the recorded run to start from, for a study that takes one')
    .option(
      '--referee <key>',
      'name in the plan the public key of a referee, which is to hold the worlds',
      parsePublicKey,
    )
}

export interface PlanFlags {
  readonly quick?: boolean
  readonly param?: Record<string, unknown>
  readonly file?: Record<string, string>
  readonly from?: string
  readonly referee?: string
}

export function planOptionsOf({ quick, param, file, from, referee }: PlanFlags): PlanOptions {
  return { quick, params: param, files: file, from, referee }
}

export function parseCount(text: string, least = 0, most = Number.MAX_SAFE_INTEGER): number {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text)
  throw new InvalidArgumentError(
    `Expected a whole number from ${least}${most < Number.MAX_SAFE_INTEGER ? ` to ${most}` : ''}.`,
  )
}

/** `a,b` or `a, b`. */
export function parseList(text: string): string[] {
  const names = text.split(',').map((name) => name.trim())
  if (names.includes('')) throw new InvalidArgumentError('Expected names with commas between them.')
  return names
}

export function parsePublicKey(text: string): string {
  const key = text.trim()
  if (isBase64(key, 32)) return key
  throw new InvalidArgumentError('Expected the 44 characters that "antelog key" prints.')
}

export function parseLabels(text: string): string[] {
  return text === 'none' ? [] : parseList(text)
}

/** For an option that may be given several times. */
export function repeatable(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value]
}

function namedValues(parse: (text: string) => unknown): (pair: string, earlier?: object) => object {
  return (pair, earlier) => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? []
    if (name === undefined) throw new InvalidArgumentError('Expected name=value.')
    return { ...earlier, [name]: parse(value!) }
  }
}

function parseJsonOrText(text: string): unknown {
  if (/^-?[1-9]\d*$/.test(text) && !Number.isSafeInteger(Number(text))) return BigInt(text)
  try {
    return JSON.parse(text)
  } catch {
    if (/^\s*[[{]/.test(text))
      throw new InvalidArgumentError('The value begins like JSON, but is not valid JSON.')
    return /^-?\.\d+$/.test(text) ? Number(text) : text
  }
}
