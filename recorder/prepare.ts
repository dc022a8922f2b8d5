import { existsSync, readFileSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { scheduleRuns } from '../domain/schedule.ts'
import { encodeValue } from '../events/encode.ts'
import { AntelogError, messageOf } from '../events/errors.ts'
import { formatBytes, LIMITS } from '../events/limits.ts'
import { type BlobValue, blob } from '../events/marks.ts'
import { suggest } from '../events/names.ts'
import { formatPath } from '../events/path.ts'
import type { Plan } from '../events/plan.ts'
import type { DataOf } from '../events/types.ts'
import { preview } from '../events/validate.ts'
import type { LedgerOption } from '../ledger/stores/open.ts'
import { builtInNames, findBuiltIn } from './built-ins.ts'
import { checkInputs } from './check-inputs.ts'
import { type CompiledStudy, compileStudy } from './compile.ts'
import { FrozenCode } from './frozen-code.ts'
import { planError } from './plan-error.ts'
import { compilePlanFile, isPlanFile } from './plan-file.ts'
import { fieldsOf, frozenPlanOf, mapFields } from './plan-form.ts'
import { FROM_RUN, readSource, type Source } from './source.ts'
import type { StudyDefinition } from './study.ts'

/** What makes another plan of the same code. */
export interface PlanOptions {
  readonly quick?: boolean
  /** Replacements for the plan's `params`. */
  readonly params?: Readonly<Record<string, unknown>>
  /** Replacements for the plan's `files`, as paths from the working folder. */
  readonly files?: Readonly<Record<string, string>>
  /** The stream of the recorded run that the study starts from, where its `seeds` are 'from-run'. */
  readonly from?: string
  /** The public key of a referee, which is to hold the study's worlds. */
  readonly referee?: string
}

/** The bytes that a conclusion needs for each run beside its name: a hash, quotes, and room for a version. */
const CONCLUSION_BYTES_PER_RUN = 80

/** The `study.frozen` of a built-in study's name or of a study's file. It writes nothing. */
export async function prepareStudy(
  nameOrFile: string,
  options: PlanOptions & LedgerOption = {},
): Promise<DataOf<'study.frozen'>> {
  const compiled = findBuiltIn(nameOrFile) ?? (await compileFile(nameOrFile))
  return frozenOf(compiled, options, await readSource(evaluate(compiled), options.from, options.ledger))
}

export function isStudySource(nameOrFile: string): boolean {
  return builtInNames().includes(nameOrFile) || isFile(nameOrFile)
}

/** With no `source`, a study that needs one gets a stand-in seed, so that the rest of its plan can be checked. */
export async function frozenOf(
  compiled: CompiledStudy,
  options: PlanOptions,
  source: Source = { seeds: ['0'], conditions: [] },
): Promise<DataOf<'study.frozen'>> {
  const { run: _run, worlds, check, quick, ...full } = evaluate(compiled)
  if (options.quick && !quick)
    throw planError('quick', 'this study has no quick plan. Add one, or leave out --quick')
  if (!compiled.definition && 'command' in { ...full, ...quick })
    throw planError('command', 'only a plan in YAML or JSON can name one')
  const changes = options.quick ? fieldsOf(quick, ['quick']) : {}
  const written = { ...full, ...changes }
  const params = {
    ...fieldsOf(full.params ?? {}, ['params']),
    ...fieldsOf(changes.params ?? {}, ['quick', 'params']),
  }
  const files = mapFields(written.files ?? {}, ['files'], (path, name) =>
    readPlanFile(compiled, name, path, options.files?.[name]),
  )
  checkKnown('params', options.params, params)
  checkNotText(options.params, params)
  checkKnown('files', options.files, files)
  const unchecked = frozenPlanOf({
    ...written,
    ...(full.seeds === FROM_RUN ? source : {}),
    params: { ...params, ...options.params },
    files,
    quick: options.quick ?? false,
    referee: options.referee ?? written.referee,
  })
  if (unchecked.referee !== undefined && Object.keys(worlds ?? {}).length === 0)
    throw planError(
      'referee',
      "a referee hosts only the factories listed under the study's `worlds`, and it lists none",
    )
  const lacksSource = full.seeds === FROM_RUN && !source.from
  const plan = lacksSource ? unchecked : await checkInputs(check, unchecked, compiled)
  checkRecordable(plan)
  return { plan, code: blob(compiled.code), sources: compiled.sources }
}

async function compileFile(file: string): Promise<CompiledStudy> {
  if (!isFile(file)) {
    const names = builtInNames()
    const message = `${JSON.stringify(file)} is neither a file nor a built-in study (${names.join(', ')}).${suggest(file, names)}`
    throw new AntelogError('not-found', message)
  }
  if (/\.(py|r|jl|sh)$/i.test(file))
    throw new AntelogError(
      'bad-input',
      `${file} is no plan. Name it as the command of a plan in YAML, or record it with "antelog exec"`,
    )
  return isPlanFile(file) ? compilePlanFile(file) : compileStudy(file)
}

function evaluate({ code, definition }: CompiledStudy): StudyDefinition {
  if (definition) return definition
  const frozen = new FrozenCode(code)
  try {
    return frozen.instantiate()
  } catch (error) {
    throw new AntelogError('bad-plan', `the study cannot be loaded: ${frozen.describe(error)}`)
  }
}

function readPlanFile(
  compiled: CompiledStudy,
  name: string,
  path: unknown,
  replacement: string | undefined,
): BlobValue {
  try {
    if (typeof path !== 'string') throw new Error('expected a path')
    if (replacement === undefined) return blob(compiled.readFile(path))
    if (statSync(replacement).size > LIMITS.blobBytes)
      throw new Error(`it is larger than ${formatBytes(LIMITS.blobBytes)}`)
    return blob(readFileSync(replacement))
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    const where = replacement === undefined ? `${path} in the study's folder` : resolve(replacement)
    const isNoFile = code === 'ENOENT' || code === 'ENOTDIR' || code === 'EISDIR'
    throw planError(formatPath(['files', name]), isNoFile ? `there is no file ${where}` : messageOf(error))
  }
}

function checkKnown(field: string, replacements: object | undefined, planned: object): void {
  const names = Object.keys(planned)
  const stray = Object.keys(replacements ?? {}).find((name) => !names.includes(name))
  if (stray !== undefined)
    throw planError(formatPath([field, stray]), `the study has only these: ${names.join(', ') || 'none'}`)
}

/** What is not JSON on a command line is taken as text, and so is a slip such as `0,2` or `True`. */
function checkNotText(replacements: PlanOptions['params'] = {}, planned: Plan['params']): void {
  for (const [name, given] of Object.entries(replacements)) {
    const usual = planned[name]
    if (typeof given === 'string' && typeof usual !== 'string' && usual !== null)
      throw planError(
        formatPath(['params', name]),
        `expected a value like its default, ${preview(usual)}, and got the text ${JSON.stringify(given)}`,
      )
  }
}

function checkRecordable(plan: Plan): void {
  encodeValue(plan)
  const bytes = scheduleRuns(plan, plan.name).reduce(
    (sum, { stream }) => sum + Buffer.byteLength(stream) + CONCLUSION_BYTES_PER_RUN,
    0,
  )
  if (bytes <= LIMITS.eventBytes) return
  throw planError(
    'phases',
    `its conclusion would be larger than ${formatBytes(LIMITS.eventBytes)}: plan fewer runs or shorter names`,
  )
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile()
}
