import { AntelogError } from '../events/errors.ts'
import { Flag, fields, recordOf, Text } from '../events/fields.ts'
import type { Hash } from '../events/hash.ts'
import { CommandLine } from '../events/plan.ts'
import type { LedgerReader, StoredEvent } from '../ledger/reader.ts'
import { type Command, type CommandText, gitState, VARIABLES, variablesOf } from '../recorder/exec/capture.ts'
import type { Project } from '../recorder/exec/project.ts'
import { expectRun, readStart, runsWithin } from '../recorder/exec/runs-within.ts'
import type { ExpectedRun } from '../recorder/exec/session.ts'
import { isSealedByThisUser } from './trust.ts'

/** What the log holds of a command. A run that was recorded with no `antelog exec` has only `runs`. */
export interface CommandRecord {
  readonly stream: string
  readonly runs: readonly ExpectedRun[]
  readonly command?: Command
  readonly ended?: StoredEvent<'command.ended'> | undefined
  readonly files: Readonly<Record<string, Hash>>
  readonly versions: Readonly<Record<string, string>>
  readonly written: readonly string[]
  /** What appeared in the project while the command ran, and what was there and changed. */
  readonly created: readonly string[]
  readonly changed: readonly string[]
  /** Set where those two lists may lack something. */
  readonly isPartial: boolean
}

const TextCodec = fields({ args: CommandLine, variables: recordOf(Text) }, { redacted: Flag, remote: Text })

/** `target` is a command's run, or one that a command started. */
export function readCommandRecord(reader: LedgerReader, target: string): CommandRecord {
  const stream = readStart(reader, target).within?.command ?? target
  const { command } = readStart(reader, stream)
  const notes = [...reader.events(stream, ['command.noted'])].map(({ data }) => data)
  const traces = {
    written: notes.flatMap(({ written = [] }) => written),
    created: notes.flatMap(({ created = [] }) => created),
    changed: notes.flatMap(({ changed = [] }) => changed),
    isPartial: notes.some(({ partial }) => partial),
  }
  if (!command)
    return { stream: target, runs: [expectRun(reader, target)], files: {}, versions: {}, ...traces }
  const [ended] = reader.events(stream, ['command.ended'])
  return {
    ...{ stream, command, ended, runs: runsWithin(reader, stream) },
    files: Object.assign({}, command.files, ...notes.map(({ files }) => files)),
    versions: Object.assign({}, command.versions, ...notes.map(({ versions }) => versions)),
    ...traces,
  }
}

/** Nothing where the blob was withdrawn, or holds no command. */
export function readText(command: Command): CommandText | undefined {
  try {
    const text: unknown = JSON.parse(Buffer.from(command.text.bytes()).toString())
    return TextCodec.is(text) ? text : undefined
  } catch (error) {
    if (error instanceof SyntaxError || (error instanceof AntelogError && error.code === 'withdrawn'))
      return undefined
    throw error
  }
}

/** The recorded command, if it can and may be run. */
export function runnableText(
  reader: LedgerReader,
  { stream, command }: CommandRecord,
  allowCode = false,
): CommandText {
  const giveIt = `Give the command yourself: antelog replay ${stream} -- <command>`
  if (!command)
    throw new AntelogError(
      'refused',
      `${stream} was recorded without "antelog exec", so its command is not known. ${giveIt}`,
    )
  const text = readText(command)
  if (!text)
    throw new AntelogError(
      'incomplete',
      `the command of ${stream} was withdrawn, or cannot be read. ${giveIt}`,
    )
  if (text.redacted)
    throw new AntelogError('refused', `a secret was taken out of ${JSON.stringify(text.args)}. ${giveIt}`)
  if (text.args.some((arg) => arg.includes('/dev/fd/')))
    throw new AntelogError('refused', `${stream} read from a pipe of its shell's, which is gone. ${giveIt}`)
  if (allowCode || isSealedByThisUser(reader, stream)) return text
  const message = [
    `${stream} was recorded under another's key, and its command would run with all your rights:`,
    `${JSON.stringify(text.args)} in ${JSON.stringify(command.folder)}, with ${JSON.stringify(text.variables)}.`,
    'Read it and its files first. Then pass --allow-code, best in a container.',
  ]
  throw new AntelogError('refused', message.join(' '))
}

/** How the project's files and its commit differ from those of the record. */
export function changedSources({ command, files }: CommandRecord, project: Project): string[] {
  const names = Object.keys(files)
  const present = project.hashes(names.map((name) => project.pathOf(name)))
  const [was, is] = [command?.git?.commit, command?.git && gitState()?.commit]
  return [
    ...names.flatMap((name) =>
      present[name] === files[name] ? [] : [`${name} ${present[name] ? 'has changed' : 'is missing'}`],
    ),
    ...(was && was !== is
      ? [`the git commit was ${was.slice(0, 12)}, and is ${is?.slice(0, 12) ?? 'none'} here`]
      : []),
  ]
}

/** A recorded variable that is not set here is given to the command, so only those that are set can differ. */
export function changedVariables({ variables }: CommandText): string[] {
  return Object.entries(variablesOf([...VARIABLES, ...Object.keys(variables)]))
    .filter(([name, value]) => variables[name] !== value)
    .map(([name, value]) => `${name} was ${variables[name] ?? 'not set'}, and is ${value} here`)
}
