// A study in any language: a plan in YAML or JSON that names a command and its source files.
import { isUtf8 } from 'node:buffer'
import { readFileSync, statSync } from 'node:fs'
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path'
import * as E from 'fp-ts/lib/Either.js'
import { AntelogError, messageOf } from '../events/errors.ts'
import { fields, listOf, Text, Values } from '../events/fields.ts'
import { sha256 } from '../events/hash.ts'
import { formatBytes, LIMITS } from '../events/limits.ts'
import { CommandLine } from '../events/plan.ts'
import { holdsSecret } from '../events/redact.ts'
import { preview, validate } from '../events/validate.ts'
import type { CompiledStudy } from './compile.ts'
import { Project } from './exec/project.ts'
import type { SourceFiles } from './frozen-sources.ts'
import { planError } from './plan-error.ts'
import type { StudyDefinition } from './study.ts'

const PLAN_BYTES = 8 * 1024 * 1024
/** The parser needs several hundred bytes for each. The longest list of seeds that a plan can use still fits. */
const PLAN_VALUES = 500_000
const SOURCE_BYTES = 64 * 1024 * 1024
const SEED_RANGE = /^(\d+)\.\.(\d+)$/

const Program = fields({ command: CommandLine, sources: listOf(Text) })

export function isPlanFile(path: string): boolean {
  return /\.(ya?ml|json)$/i.test(path)
}

/** The plan file's own bytes are not frozen, so its comments and line ends make no new version. */
export async function compilePlanFile(file: string): Promise<CompiledStudy> {
  const written = await parsePlan(file)
  const checked = validate(Program, written)
  if (E.isLeft(checked)) throw planError(checked.left.field, checked.left.cause)
  const { sources: paths, ...definition } = checked.right
  if (
    [definition.command, (written.quick as typeof written)?.command].filter(CommandLine.is).some(holdsSecret)
  )
    throw planError('command', 'it holds a secret, and a plan is public. Pass the secret in a variable')
  const project = new Project(dirname(resolve(file)))
  const contents = readSources(project, paths, resolve(file))
  checkPaths(definition.command, project, new Set(contents.map(([name]) => name)))
  const files: SourceFiles = Object.fromEntries(
    contents.map(([name, bytes]) => [
      name,
      isUtf8(bytes) ? bytes.toString().split('\n') : bytes.toString('base64'),
    ]),
  )
  return {
    code: `${JSON.stringify(files, undefined, 1)}\n`,
    sources: Object.fromEntries(contents.map(([name, bytes]) => [name, sha256(bytes)])),
    definition: definition as unknown as StudyDefinition,
    readFile: (path) => readFileSync(project.pathOf(path)),
    require: () => undefined,
  }
}

/** The command runs in a copy of the sources, where an absolute path leads to the live file, and `.venv/` to nothing. */
function checkPaths(command: readonly string[], project: Project, sources: ReadonlySet<string>): void {
  const nameOf = (path: string): string =>
    relative(project.root, resolve(project.root, path)).replaceAll(sep, '/')
  const live = command.find((word) => isAbsolute(word) && sources.has(nameOf(word)))
  if (live)
    throw planError('command', `${live} would run as it is then, and not as frozen. Write ${nameOf(live)}`)
  const program = command[0]!
  if (program.includes('/') && !isAbsolute(program) && !sources.has(nameOf(program)))
    throw planError(
      'command',
      `${program} is not among the sources. List it there, or put its folder on PATH and name it alone`,
    )
}

/** JSON is YAML too, so one parser reads both, and keeps every digit of a seed. */
async function parsePlan(file: string): Promise<Readonly<Record<string, unknown>>> {
  const refusal = (cause: string): AntelogError => new AntelogError('bad-plan', `${file}: ${cause}`)
  if (statSync(file).size > PLAN_BYTES) throw refusal(`a plan may hold ${formatBytes(PLAN_BYTES)}`)
  const bytes = readFileSync(file)
  if (!isUtf8(bytes) || bytes.includes(0)) throw refusal('it is not UTF-8 text. Save it as UTF-8')
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n')
  if (/\.json$/i.test(file) && /^\s*\/[/*]/m.test(text))
    throw refusal('JSON has no // or /* comments. Remove them, or write the plan in YAML, with # comments')
  const { default: yaml } = await import('yaml')
  const excess = excessOf(yaml, text)
  if (excess) throw refusal(excess)
  const document = yaml.parseDocument(text, { intAsBigInt: true, merge: true, logLevel: 'silent' })
  const [fault] = [...document.errors, ...document.warnings]
  if (fault) {
    const line = text.split('\n')[(fault.linePos?.[0].line ?? 1) - 1] ?? ''
    // A no-break space looks like a space, and is no space to YAML.
    const shown = preview(line.replaceAll('\u00a0', '<no-break space>'))
    throw refusal(`${fault.message.split('\n')[0]} ${shown}`)
  }
  yaml.visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === 'bigint' && Number.isSafeInteger(Number(node.value)))
        node.value = Number(node.value)
    },
    Alias(_key, node, holders) {
      const target = node.resolve(document)
      if (!target || holders.includes(target))
        throw refusal(`*${node.source} has no anchor, or refers to itself`)
    },
  })
  let written: unknown
  try {
    written = document.toJS()
  } catch (error) {
    throw refusal(messageOf(error))
  }
  if (!Values.is(written))
    throw refusal(`expected a plan with fields such as name and command, got ${preview(written)}`)
  const stray = Object.keys(written).find((field) => ['run', 'worlds', 'check', 'referee'].includes(field))
  if (stray) throw planError(stray, 'there is no such field in a plan file')
  return withRanges(Values.is(written.quick) ? { ...written, quick: withRanges(written.quick) } : written)
}

/** Counts tokens before any tree is built of them. A block list's dash counts, since each may open a level. */
function excessOf({ Lexer, CST }: typeof import('yaml'), text: string): string | undefined {
  let [values, depth] = [0, 0]
  for (const token of new Lexer().lex(text)) {
    const type = CST.tokenType(token) ?? ''
    if (type.endsWith('-end')) depth = Math.max(0, depth - 1)
    if (/^flow-.*-start$/.test(type) && ++depth > LIMITS.nesting)
      return `it is nested more than ${LIMITS.nesting} levels deep`
    if (/scalar|start|alias|-ind$/.test(type) && type !== 'map-value-ind' && ++values > PLAN_VALUES)
      return `a plan may hold at most ${PLAN_VALUES} values. Write seeds as 0..99, and list data under "files"`
  }
  return undefined
}

/** `0..19` stands for twenty seeds, alone or in a list. */
function withRanges(plan: Readonly<Record<string, unknown>>): Readonly<Record<string, unknown>> {
  let count = 0
  const counted = (seed: unknown): unknown[] => {
    const seeds = seedsIn(seed)
    count += seeds.length
    if (count <= LIMITS.plannedRuns) return seeds
    throw planError('seeds', `expected at most ${LIMITS.plannedRuns} seeds in all`)
  }
  const expand = (seeds: unknown): unknown =>
    Array.isArray(seeds) || (Text.is(seeds) && SEED_RANGE.test(seeds))
      ? [seeds].flat().flatMap(counted)
      : seeds
  const { seeds } = plan
  if (seeds === undefined) return plan
  if (!Values.is(seeds)) return { ...plan, seeds: expand(seeds) }
  return {
    ...plan,
    seeds: Object.fromEntries(Object.entries(seeds).map(([name, list]) => [name, expand(list)])),
  }
}

function seedsIn(seed: unknown): unknown[] {
  const [, first, last] = SEED_RANGE.exec(typeof seed === 'string' ? seed : '') ?? []
  if (first === undefined) return [seed]
  const length = Number(BigInt(last!) - BigInt(first)) + 1
  if (length < 1 || length > LIMITS.plannedRuns)
    throw planError('seeds', `expected ${seed} to rise, and to hold at most ${LIMITS.plannedRuns} seeds`)
  return Array.from({ length }, (_seed, at) => BigInt(first) + BigInt(at))
}

/** A folder gives all its files but hidden ones, caches and the plan itself. */
function readSources(project: Project, paths: readonly string[], planPath: string): [string, Buffer][] {
  const found = paths.flatMap((given, at) => {
    const path = project.pathOf(given)
    if (!project.holds(path)) throw planError(`sources[${at}]`, `${given} lies outside the plan's folder`)
    const files = project.filesIn([path], (name) => name.startsWith('.') || name === '__pycache__')
    if (files.length === 0) throw planError(`sources[${at}]`, `there is no file at ${given}`)
    return files.filter((file) => file !== planPath)
  })
  if (found.reduce((bytes, path) => bytes + statSync(path).size, 0) > SOURCE_BYTES)
    throw planError('sources', `they hold more than ${formatBytes(SOURCE_BYTES)}. List data under "files"`)
  const names = [...new Set(found.map((path) => project.nameOf(path)))].sort()
  return names.map((name) => [name, readFileSync(project.pathOf(name))])
}
